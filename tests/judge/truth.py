"""The true excess in 200-digit mpmath, written from the objective alone. It shares no formula with the library."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 200
STEP = mp.mpf(10) ** -60  # Of the difference quotients that stand in for derivatives.
exact = np.frompyfunc(lambda value: mp.mpf(float(value)), 1, 1)


def xlogx(x):
    return x * mp.log(x) if x else 0


def row_deviance(problem, y, eta):
    """A row's loss above the least that it could be."""
    match problem.family:
        case "gaussian":
            return (y - eta) ** 2 / 2
        case "binomial":
            return max(eta, 0) + mp.log1p(mp.exp(-abs(eta))) - y * eta + xlogx(y) + xlogx(1 - y)
        case "probit":
            sides = [(share, side * eta) for share, side in ((y, 1), (1 - y, -1)) if share]
            return sum(xlogx(share) - share * mp.log(mp.ncdf(z)) for share, z in sides)
        case "poisson":
            return mp.exp(eta) - y * eta - y + xlogx(y)
        case "gamma":
            return y * mp.exp(-eta) + eta - 1 - mp.log(y)
        case "tweedie":
            q, mu = mp.mpf(problem.power), mp.exp(eta)
            return y ** (2 - q) / ((1 - q) * (2 - q)) - y * mu ** (1 - q) / (1 - q) + mu ** (2 - q) / (2 - q)
        case "mgaussian":
            return sum(((y - eta) / exact(problem.response_scale)) ** 2) / 2
        case "multinomial":
            return mp.log(sum(map(mp.exp, eta))) - eta[int(y)]


def cox_deviance(problem, rows, w, eta):
    y, strata, risk = problem.y[rows], problem.strata[rows], w * [mp.exp(e) for e in eta]
    start, stop, event = y[:, 0] if y.shape[1] == 3 else -np.inf, y[:, -2], y[:, -1] == 1
    total = -sum((w * eta)[event])
    for stratum, time in set(zip(strata[event], stop[event], strict=True)):
        dying = event & (strata == stratum) & (stop == time)
        at_risk, m, d = (
            sum(risk[(strata == stratum) & (start < time) & (time <= stop)]),
            int(dying.sum()),
            sum(w[dying]),
        )
        for k in range(m):
            gone = mp.mpf(k) / m if problem.ties == "efron" else 0
            total += d / m * mp.log((at_risk - gone * sum(risk[dying])) / (d * (1 - gone)))
    return total


class Truth:
    """Points have shape (1 + p, K), intercept first. `least` is None if the optimum could not be confirmed."""

    def __init__(self, problem, coef, intercept):
        self.problem, self.rows = problem, problem.weights > 0
        X = problem.X.toarray() if hasattr(problem.X, "toarray") else np.asarray(problem.X)
        X = X[self.rows]
        self.X, self.w = exact(np.c_[np.ones(len(X)), X]), exact(problem.weights[self.rows])
        self.y, self.offset = exact(problem.y[self.rows]), exact(problem.offset[self.rows]).reshape(len(X), -1)
        constant = np.append(not problem.intercept, problem.standardize & (np.ptp(X, axis=0) == 0))
        self.lower = np.where(constant, 0, np.append(-np.inf, problem.lower))[:, None]
        self.upper = np.where(constant, 0, np.append(np.inf, problem.upper))[:, None]
        variance = self.w @ (self.X - self.w @ self.X / sum(self.w)) ** 2 / sum(self.w)
        s = np.array([mp.sqrt(v) if problem.standardize else 1 for v in variance])
        strength, alpha = mp.mpf(problem.lam) * exact(np.append(0, problem.penalty_factor)), mp.mpf(problem.alpha)
        self.l1, self.l2 = (strength * alpha * s)[:, None], (strength * (1 - alpha) * s * s)[:, None]
        self.t = 1 if problem.response_scale is None else exact(problem.response_scale)
        start = self.point(coef, intercept)
        self.optimum = self.minimise(start, np.ones(len(start), bool))
        self.least = None if self.optimum is None else self.objective(self.optimum)
        null = self.minimise(0 * start, np.arange(len(start)) == 0)
        self.scale = None if null is None else self.loss(null)

    def point(self, coef, intercept):
        return exact(np.concatenate([np.asarray(intercept)[None], coef])).reshape(len(coef) + 1, -1)

    def excess(self, coef, intercept):
        return (self.objective(self.point(coef, intercept)) - self.least) / self.scale

    def loss(self, x):
        eta = self.offset + self.X @ x
        eta = eta if len(self.problem.coef_shape) == 2 else eta[:, 0]
        if self.problem.family == "cox":
            return cox_deviance(self.problem, self.rows, self.w, eta) / sum(self.w)
        return self.w @ [row_deviance(self.problem, *row) for row in zip(self.y, eta, strict=True)] / sum(self.w)

    def objective(self, x, sign=None):
        """Given signs, |b| is continued smoothly through 0."""
        b = x / self.t
        if self.problem.grouped:
            size = np.array([[mp.norm(row)] for row in b.tolist()])
        else:
            size = abs(b) if sign is None else sign * b
        return (
            self.loss(x)
            + (
                self.l1 * size + self.l2 * b * b / 2 if size.shape == b.shape else size * (self.l1 + self.l2 * size / 2)
            ).sum()
        )

    def minimise(self, x, allowed):
        """Newton on the entries that move, freeing others one at a time, until no feasible move descends."""
        kinked = (self.l1 > 0) & (not self.problem.grouped)
        parked = (self.l1 > 0) & ((x == 0).all(axis=1, keepdims=True) if self.problem.grouped else x == 0)
        moving = allowed[:, None] & (self.lower < x) & (x < self.upper) & ~parked
        sign = np.where(x < 0, -1, 1)
        for _ in range(100):
            step, decrease = self.newton(x, sign, moving)
            if decrease > mp.mpf(10) ** -70 * (self.objective(x) + mp.mpf(10) ** -30):
                floor = np.where(kinked & (sign > 0), np.maximum(self.lower, 0), self.lower)
                ceiling = np.where(kinked & (sign < 0), np.minimum(self.upper, 0), self.upper)
                x, stopped = self.advance(x, step, np.where(step > 0, ceiling, floor))
                moving &= ~stopped
                continue
            descent = self.steepest(x, allowed[:, None] & ~moving)
            if descent is None:
                return x
            if self.problem.grouped and (x[descent[0][0]] == 0).all():
                return None
            moving[descent[0]], sign[descent[0]] = True, mp.sign(x[descent[0]]) or descent[1]
        return None

    def newton(self, x, sign, moving):
        step, moves = 0 * x, [STEP * (np.arange(x.size) == i).reshape(x.shape) for i in np.flatnonzero(moving)]
        if not moves:
            return step, 0
        here = self.objective(x, sign)
        up, down = ([self.objective(x + side * move, sign) for move in moves] for side in (1, -1))
        gradient, hessian = (mp.matrix(up) - mp.matrix(down)) / (2 * STEP), mp.matrix(len(moves))
        for i, move in enumerate(moves):
            hessian[i, i] = (up[i] + down[i] - 2 * here) / STEP**2 * (1 + mp.mpf(10) ** -45) + mp.mpf(10) ** -55
            for j in range(i):
                both = self.objective(x + move + moves[j], sign)
                hessian[i, j] = hessian[j, i] = (both - up[i] - up[j] + here) / STEP**2
        solution = mp.lu_solve(hessian, -gradient)
        step[moving] = list(solution)
        return step, abs(mp.fdot(gradient, solution))

    def advance(self, x, step, edge):
        room = np.array(
            [(e - v) / s if s else mp.inf for e, v, s in zip(exact(edge).flat, x.flat, step.flat, strict=True)]
        )
        length, before = min(1, *room), self.objective(x)
        while self.objective(x + length * step) > before * (1 + STEP) and length > STEP:
            length /= mp.mpf(4)
        stopped = (room <= length).reshape(x.shape)
        return np.where(stopped, exact(edge), x + length * step), stopped

    def steepest(self, x, resting):
        """The resting entry and side along which the objective falls fastest, if it falls along any."""
        here, tiny, slopes = self.objective(x), STEP**2, {}
        for at in map(tuple, np.argwhere(resting)):
            for side in (1, -1):
                moved = x.copy()
                moved[at] += side * tiny
                if self.lower[at[0], 0] <= moved[at] <= self.upper[at[0], 0]:
                    slopes[at, side] = (self.objective(moved) - here) / tiny
        if self.problem.grouped:  # A zero group may also leave along the gradient of the loss.
            for j in np.flatnonzero(resting.all(axis=1) & (x == 0).all(axis=1)):
                moved = x.copy()
                pull = np.array(
                    [
                        self.loss(x) - self.loss(x + tiny * (np.arange(x.size) == j * x.shape[1] + k).reshape(x.shape))
                        for k in range(x.shape[1])
                    ]
                )
                moved[j] = np.clip(pull * self.t**2, self.lower[j, 0], self.upper[j, 0])
                slopes[(j, 0), 0] = (self.objective(moved) - here) / tiny
        worst = min(slopes, key=slopes.get, default=None)
        return (
            worst if worst and slopes[worst] < -(mp.mpf(10) ** -30) * (here + self.l1[worst[0][0], 0]) - STEP else None
        )
