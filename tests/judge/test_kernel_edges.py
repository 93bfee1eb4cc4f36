"""Cases built so that one term of an error bound, or one condition of a proof, is all that keeps it true."""

import mpmath
import numpy as np
import pytest
from flint import arb
from scipy import sparse

import oracle
from oracle.judge.kernel.balls import BALLS, Ball
from oracle.judge.kernel.block import Block
from oracle.judge.kernel.certificate import certificate
from oracle.judge.kernel.dual import dual_point
from oracle.judge.kernel.precise import PRECISE, from_ball, high_precision, to_ball
from oracle.judge.kernel.screening import overshoot
from oracle.judge.kernel.uniqueness import enclose
from oracle.judge.scale import scale_bounds

NO_COLUMNS = np.zeros(0, np.intp)
LOSSY = np.append(1.0, np.full(4095, 2.0**-53))  # Added from left to right, every term but the first is lost.


@pytest.fixture(autouse=True)
def _precision():
    with high_precision(), np.errstate(all="ignore"):
        yield


def contains(ball, exact):
    low, high = BALLS.bounds(ball)
    return bool(np.all((low <= exact) & (exact <= high)))


@pytest.mark.parametrize("store", [np.array, np.asfortranarray, sparse.csr_array, sparse.csc_array])
def test_sums_in_which_every_rounding_goes_one_way(store):
    ones, total = np.ones((len(LOSSY), 2)), PRECISE.sum(PRECISE.lift(LOSSY))
    tall, wide = (
        BALLS.columns(oracle.Problem(store(X), X[:, 0], 1).sample, np.arange(X.shape[1]), may_shift=False)
        for X in (ones, ones.T)
    )
    assert contains(tall.tdot(Ball(LOSSY)), total)
    assert contains(wide.dot(Ball(LOSSY)), total)
    assert contains(wide.dot(Ball(LOSSY[::-1].copy())), total)
    assert contains(BALLS.sum(Ball(ones * LOSSY[:, None]), axis=0), total)
    assert contains(BALLS.apply(sparse.csr_array(ones.T), Ball(LOSSY)), total)


def test_a_linear_system_whose_matrix_is_uncertain():
    solution = BALLS.solve(Ball(np.eye(2), 0.6 * np.eye(2)), Ball(np.ones(2)))
    assert contains(solution, 1 / 0.4)
    assert contains(solution, 1 / 1.6)
    assert BALLS.largest(Ball(np.array([-3.0, 1]), np.ones(2))) == pytest.approx(4, rel=1e-5)


def test_conversions_between_the_arithmetics_lose_nothing():
    third = PRECISE.lift(np.array([1.0, -1])) / 3
    assert all(back.contains(x) for back, x in zip(from_ball(to_ball(third)), third, strict=True))


@pytest.mark.parametrize("x", [-1e13, -1e7, -3, 3])
def test_the_normal_tail_in_arb(x):
    with mpmath.workdps(80):
        truth = arb(mpmath.nstr(mpmath.log(mpmath.ncdf(x)), 70))
    value = PRECISE.log_ndtr(PRECISE.lift(np.array([float(x)])))[0]
    assert abs(value - truth) < 1e-40


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("width", [0, 4098 * 2.0**-52], ids=["exact", "as wide as the rounding"])
def test_screening_allows_for_the_rounding_of_its_product(sign, width):
    problem = oracle.Problem(sparse.csc_array(np.full((len(LOSSY), 1), 1024.0)), LOSSY, 1024)
    bound = overshoot(Block.of(problem, BALLS, NO_COLUMNS), Ball(sign * LOSSY, width * LOSSY))
    assert LOSSY[1:].sum() + width <= bound[0] < 1e-9


@pytest.mark.parametrize("width", [1e-9, 0.1])
@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("standardize", [False, True])
def test_screening_bounds_the_strongest_pull_in_the_ball(standardize, grouped, width):
    rng = np.random.default_rng(0)
    X, theta, t = rng.normal(size=(9, 6)) * [1e3, 1e-3, 5, 5, 1, 1], rng.normal(size=(2, 9)), np.array([3, 0.2])
    lower, upper = np.array([-1, -1, 0, -1, 0, 1]), np.array([1, 1, 1, 0, 0, 2])
    options = {"penalty_factor": [2, 0.5, 3, 1, 1, 1], "standardize": standardize, "lower": lower, "upper": upper}
    problem = oracle.Problem(X, theta.T, 0.3, 0.6, "mgaussian", grouped=grouped, response_scale=t, **options)
    bound = overshoot(Block.of(problem, BALLS, NO_COLUMNS), Ball(theta, np.full(theta.shape, width)))
    gradient, doubt = theta @ X, width * abs(X).sum(axis=0)
    pull = np.maximum((gradient + doubt) * (lower < 0), (doubt - gradient) * (upper > 0)).clip(0) * t[:, None]
    exact = (np.linalg.norm(pull, axis=0) if grouped else pull.max(axis=0)) / problem.l1 - 1
    assert (bound >= exact).all()
    assert bound[4:].tolist() == [-1, np.inf]
    assert width > 1e-9 or bound[:4] == pytest.approx(exact[:4], abs=2e-2)


@pytest.mark.parametrize("grouped", [False, True])
def test_slope_and_curvature_are_the_objectives_derivatives(grouped):
    rng = np.random.default_rng(1)
    options = {"grouped": grouped, "response_scale": [3, 0.2], "penalty_factor": [2, 0.5], "standardize": True}
    problem = oracle.Problem(rng.normal(size=(5, 2)), rng.normal(size=(5, 2)), 0.3, 0.6, "mgaussian", **options)
    block, x = Block.of(problem, PRECISE, np.arange(2)), PRECISE.lift(rng.normal(size=(2, 3)))
    steps = 1e-30 * np.eye(6).reshape(6, 2, 3)

    def gradient(at):
        return block.gradient(block.loss.expand(block.linear_predictor(at)).gradient) + block.slope(at)

    slopes = [(block.objective(x + step) - block.objective(x)) / 1e-30 for step in steps]
    bends = [(gradient(x + step) - gradient(x)).ravel() / 1e-30 for step in steps]
    assert PRECISE.mid(slopes) == pytest.approx(PRECISE.mid(gradient(x)).ravel())
    assert PRECISE.mid(bends) == pytest.approx(PRECISE.mid(block.curvature(x, np.ones((2, 3), bool))))


def one_column(sign, **options):
    """The loss is (b - 3 sign)^2 / 2, and three rows make every weight a ball."""
    problem = oracle.Problem([[1.0], [-1], [1]], sign * np.array([3, -3, 3]) + 1, offset=1, intercept=False, **options)
    return Block.of(problem, PRECISE, np.arange(1))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("lam", "bound", "start", "moving"),
    [
        (3, np.inf, 0, False),  # On a knot, seen from zero.
        (3, np.inf, 1e-40, True),  # And from beside it.
        (4, np.inf, 7, False),
        (1, 2, 2, False),  # Touching a bound without pressing on it.
        (1, 1.5, 2, True),  # Stationary, but outside the bounds.
        (1, np.inf, 1, False),
    ],
)
def test_ties_and_infeasible_points_are_not_enclosed(lam, bound, start, moving, sign):
    block = one_column(sign, lam=lam, lower=-bound, upper=bound)
    with pytest.raises(oracle.Unprovable):
        enclose(block, block.point(np.array([0.0, sign * start])), np.array([False, moving]))


@pytest.mark.parametrize("few", [0, 10], ids=["in double precision", "in Arb"])
def test_the_enclosure_holds_the_optimum_and_not_just_the_start(few, monkeypatch):
    monkeypatch.setattr("oracle.judge.kernel.uniqueness.FEW", few)
    block = Block.of(
        oracle.Problem([[1.0], [1]], [3, 4], 0.5, family="poisson", intercept=False), PRECISE, np.arange(1)
    )
    start = np.array([arb(0), (arb(3).log() + 1e-32).mid()])
    optimum, _ = enclose(block, start, np.array([False, True]))
    assert optimum[1].contains(arb(3).log())
    assert optimum[1].rad() < 1e-40


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("alpha", [1, 0.5])
@pytest.mark.parametrize("lam", [0, 1])
@pytest.mark.parametrize("box", [(0, np.inf), (-1, np.inf), (0, 1), (-np.inf, 0), (-np.inf, 2.5), (0.5, 0.5)])
def test_the_floor_holds_from_every_edge_and_is_tight_at_the_optimum(box, lam, alpha, sign):
    lower, upper = sorted(sign * np.array(box))
    block = one_column(sign, lam=lam, alpha=alpha, lower=lower, upper=upper)
    best = np.clip(sign * (3 - lam * alpha) / (1 + lam * (1 - alpha)), lower, upper)
    least = block.problem.objective([best])
    for b in {best, *np.clip([-9, 0, 9], lower, upper)}:
        for held in (None, np.array([False, True])):
            floor = float(certificate(block, block.point(np.array([0, b])), held).floor)
            assert floor <= least + 1e-12
            assert b != best or held is not None or floor == pytest.approx(least)


@pytest.mark.parametrize("ar", [BALLS, PRECISE], ids=["balls", "arb"])
@pytest.mark.parametrize("classes", [[0, 1, 2], [1, 2], [2]])
def test_the_dual_point_is_flat_on_every_free_entry_though_some_are_dependent(classes, ar):
    x = np.random.default_rng(2).normal(size=(600, 1))
    block = Block.of(oracle.Problem(x[:, [0, 0]], np.arange(600) % 3, 0, family="multinomial"), ar, np.arange(2))
    origin, free = block.point(np.zeros((3, 3))), np.zeros((3, 3), bool)
    free[:, 0] = free[classes, 1:] = True
    eta = block.linear_predictor(origin)
    dual = dual_point(block, eta, block.loss.expand(eta), origin, free, np.zeros_like(free))
    assert ar.largest(block.gradient(dual.theta)[free]) < 1e-10


def test_no_floor_is_claimed_beyond_the_familys_reach():
    problem = oracle.Problem(np.zeros((2, 1)), [0, 1], 1, family="binomial", offset=[-3, 3])
    block = Block.of(problem, BALLS, NO_COLUMNS)
    assert certificate(block, Ball(np.array([1.0])), whole=False).floor is None


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_the_scale_is_enclosed_where_it_nearly_cancels(unit):
    y = np.array([1e11, 1e11 + 1, 1e11 + 3]) * unit
    exact = PRECISE.lift(y) - PRECISE.sum(PRECISE.lift(y)) / 3
    low, high = scale_bounds(oracle.Problem(np.eye(3), y, 1), BALLS)
    assert low <= PRECISE.sum(exact * exact) / 6 <= high < 2 * low


def test_the_scale_is_enclosed_for_huge_counts():
    problem = oracle.Problem(np.eye(2), [1e9, 1e9 + 3e4], 1, family="poisson")
    (low, high), (exact, _) = (scale_bounds(problem, ar) for ar in (BALLS, PRECISE))
    assert low < exact < high


@pytest.mark.parametrize("size", [-1e31, 1e160])
def test_an_absurd_answer_is_not_called_worse_than_it_is(size):
    problem = oracle.Problem([[1e-20], [-1e-20]], [3e9, -3e9], 1e-30)
    exact = (arb(size) * 1e-20 - 3e9) ** 2 / 9e18
    low, high = oracle.check(problem, [size], tol=1e100).excess
    assert low <= exact * (1 + 1e-9)
    assert exact * (1 - 1e-9) <= high
