import functools
import pickle
import sys
import warnings

import numpy as np
import pytest

import oracle
from oracle.core.design import dense
from oracle.solvers.calling import call
from oracle.solvers.capabilities import capabilities, probe
from oracle.solvers.contract import Request, SolverError
from oracle.solvers.forms import FORMS

X = np.array([[1.0, 0.0], [2.0, 3.0], [0.0, -1.0], [4.0, 0.0]])
PROBLEM = oracle.Problem(X, [1.0, 0.0, 1.0, 0.0], 0.1)
MULTI = oracle.Problem(X, X + 1, 0.1, family="mgaussian")


def matrix_in(form):
    seen = []
    call(lambda X, y, lam: seen.append(X) or [0, 0], Request(PROBLEM, form=form))
    return seen[0]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_holds_the_same_numbers_in_a_copy(form):
    given = matrix_in(form)
    assert np.array_equal(dense(given), X)
    assert not np.shares_memory(dense(given), PROBLEM.X)


@pytest.mark.parametrize(
    ("form", "trait"),
    [
        ("plain", lambda X: X.flags.c_contiguous and X.flags.writeable),
        ("fortran", lambda X: X.flags.f_contiguous),
        ("view", lambda X: not X.flags.forc),
        ("read-only", lambda X: not X.flags.writeable),
        ("integer", lambda X: X.dtype == np.int64),
        ("float32", lambda X: X.dtype == np.float32),
        ("csc", lambda X: X.format == "csc" and X.has_canonical_format),
        ("csr", lambda X: X.format == "csr"),
        ("unsorted", lambda X: not X.has_sorted_indices),
        ("duplicates", lambda X: X.nnz == 10),
        ("explicit-zeros", lambda X: (X.data == 0).any()),
    ],
)
def test_each_form_is_what_it_says(form, trait):
    assert trait(matrix_in(form))


def test_overwritten_inputs_are_named_but_tidying_a_sparse_matrix_is_not():
    def fit(X, y, lam, weights):
        X.sum_duplicates()
        weights /= weights.sum()
        return [0, 0]

    assert call(fit, Request(PROBLEM, form="duplicates")).changed == ("weights",)
    assert PROBLEM.weights.sum() == 4


@pytest.mark.parametrize(
    ("problem", "returned", "coef", "intercept"),
    [
        (PROBLEM, [1, 2], [1, 2], None),
        (PROBLEM, (1.0, 2.0), [1, 2], None),
        (PROBLEM, ([1, 2], 3), [1, 2], 3),
        (PROBLEM, [np.array([[1, 2]]), np.array([3])], [1, 2], 3),
        (PROBLEM, ([1, 2], None), [1, 2], None),
        (PROBLEM, oracle.Answer([1, 2], converged=True), [1, 2], None),
        (PROBLEM, oracle.Solution(np.array([1, 2]), 3, 0.0), [1, 2], 3),
        (PROBLEM.replace(X=X[:, :1]), (1, 2), [1], 2),
        (MULTI, [[1, 2], [3, 4]], [[1, 2], [3, 4]], None),
        (MULTI, ([[1, 2], [3, 4]], [5, 6]), [[1, 2], [3, 4]], [5, 6]),
    ],
)
def test_coefficients_are_told_from_pairs(problem, returned, coef, intercept):
    reply = call(lambda X, y, lam: returned, Request(problem))
    assert reply.value.coef.tolist() == coef
    assert reply.has_intercept == (intercept is not None)
    assert np.all(reply.value.intercept == np.array(intercept or 0))


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        (None, "must be coef"),
        ({"coef": [1, 2]}, "must be coef"),
        ((0.5, np.ones(2)), "must be coef"),
        ((np.ones(2), 0.5, 17), "must be coef"),
        ([1, 2, 3], r"shape \(3,\)"),
        (([1, 2], [3, 4]), "intercept"),
        (["a", "b"], "real numbers"),
        (np.array([1j, 2]), "real numbers"),
        (oracle.Answer([1, 2], 0, converged="yes"), "converged"),
    ],
)
def test_a_malformed_return_is_explained(returned, words):
    with pytest.raises(SolverError, match=words):
        call(lambda X, y, lam: returned, Request(PROBLEM))


def test_exceptions_and_exits_are_errors_with_a_cause_for_each_place():
    def fit(X, y, lam):
        if lam > 1:
            sys.exit(3)
        raise ValueError(f"lam is {lam}")

    errors = []
    for lam in (0.1, 0.2, 2):
        with pytest.raises(SolverError) as caught:
            call(fit, Request(PROBLEM.replace(lam=lam)))
        errors.append(caught.value)
    assert errors[0].cause == errors[1].cause != errors[2].cause
    assert "ValueError: lam is 0.1" in str(errors[0])
    assert "in fit" in errors[0].output


def test_a_convergence_warning_speaks_for_a_silent_solver():
    class ConvergenceWarning(UserWarning):
        pass

    def fit(X, y, lam):
        warnings.warn("out of sweeps", ConvergenceWarning, stacklevel=1)
        return [0, 0]

    reply = call(fit, Request(PROBLEM))
    assert reply.value.converged is False
    assert "out of sweeps" in reply.output


def test_iterates_that_share_one_array_keep_their_values():
    def iterates(X, y, lam):
        coef = np.zeros(2)
        for _ in range(3):
            coef += 1
            yield coef

    reply = call(oracle.Solver(iterates, iterates=iterates), Request(PROBLEM, "iterates"))
    assert [answer.coef[0] for answer in reply.value] == [1, 2, 3]


def test_a_cold_start_is_none_if_that_is_the_default_and_otherwise_the_feasible_point_nearest_zero():
    bounded = Request(PROBLEM.replace(lower=[0.5, -1]))
    assert call(lambda X, y, lam, start: start, bounded).value.coef.tolist() == [0.5, 0]
    assert call(lambda X, y, lam, start=None: [start is None, 0], bounded).value.coef[0] == 1
    warm = Request(PROBLEM, extra={"start": [3, 4]})
    assert call(lambda X, y, lam, start=None: start, warm).value.coef.tolist() == [3, 4]


class Model:
    def __call__(self, X, y, lam, alpha):
        return [lam, alpha]


@functools.wraps(Model().__call__)
def decorated(*args, **kwargs):
    return Model()(*args, **kwargs)


@pytest.mark.parametrize(
    "solver",
    [
        Model(),
        Model().__call__,
        decorated,
        lambda A, b, lam, alpha: [lam, alpha],
        lambda X, y, alpha, lam, /: [lam, alpha],
        lambda *, alpha, lam, y, X: [lam, alpha],
        lambda X, y, lam, tol=1e-9, alpha=1.0, **others: [lam, alpha],
        functools.partial(lambda X, y, lam, tol, alpha: [lam, alpha], tol=1e-9),
        functools.partial(lambda model, X, y, lam, alpha: [lam, alpha], None),
        oracle.Solver(lambda X, y, **options: [options["lam"], options["alpha"]], options=("alpha",)),
    ],
)
def test_any_callable_is_read_and_called_by_its_names(solver):
    assert capabilities(solver).parameters == {"fit": {"X", "y", "lam", "alpha"}}
    assert call(solver, Request(PROBLEM.replace(alpha=0.5))).value.coef.tolist() == [0.1, 0.5]


@pytest.mark.parametrize(
    ("solver", "words"),
    [
        (lambda X, y, lam, l1_ratio: 0, "'l1_ratio'"),
        (lambda X, y, alpha: 0, "no parameter 'lam'"),
        (3, "must be a function"),
        (oracle.Solver(lambda X, y, lam: 0, families=("gaussian", "poisson")), "`family` parameter"),
        (oracle.Solver(lambda X, y, lam: 0, families=("logistic",)), "'logistic'"),
        (oracle.Solver(lambda X, y, lam: 0, families="poisson"), "tuple"),
        (oracle.Solver(lambda X, y, lam: 0, path=lambda X, y: 0), "'lambdas'"),
    ],
)
def test_a_solver_that_cannot_be_called_is_refused(solver, words):
    with pytest.raises(oracle.InputError, match=words):
        capabilities(solver)


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        (Request(PROBLEM.replace(alpha=0.5)), "no alpha"),
        (Request(PROBLEM.replace(weights=[1, 2, 1, 1])), "no weights"),
        (Request(PROBLEM.replace(upper=0)), "no upper"),
        (Request(PROBLEM.replace(family="tweedie")), "no power"),
        (Request(MULTI.replace(grouped=False)), "no grouped"),
        (Request(PROBLEM.replace(intercept=False)), "always fits"),
        (Request(PROBLEM, "path"), "no path"),
        (Request(PROBLEM, form="csr"), "sparse"),
        (Request(PROBLEM.replace(X=X / 2), form="integer"), "no exact"),
        (Request(PROBLEM, extra={"start": [0, 0]}), "no start"),
    ],
)
def test_a_refusal_says_what_is_missing(request_, words):
    able = pickle.loads(pickle.dumps(capabilities(lambda X, y, lam, family: 0)))
    assert words in able.refusal(request_)


def test_options_at_their_defaults_need_no_parameter():
    able = capabilities(lambda X, y, lam, family: 0)
    assert able.refusal(Request(PROBLEM.replace(weights=np.ones(4), lower=-np.inf, family="poisson"))) is None
    assert able.refusal(Request(MULTI)) is None


def test_the_probe_goes_past_refusals_and_errors():
    def fit(X, y, lam):
        if lam == 1:
            raise oracle.Unsupported("not this one")
        return [1 / (lam - 2), 0]

    problems = [PROBLEM.replace(lam=lam) for lam in (1, 2, 3)]
    assert probe(capabilities(fit), functools.partial(call, fit), problems).intercepts() == (False,)
