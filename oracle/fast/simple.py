"""A plain projected Newton method."""

import numpy as np
from scipy.linalg import lapack

from oracle.fast.penalties import GroupLasso, Lasso

EPS = 2.0**-52


def spd_solve(H, rhs):
    if not len(rhs):
        return rhs
    damping = 1e-15
    while True:
        _, d, info = lapack.dposv(H + np.diag(damping * np.abs(H.diagonal()) + 1e-280), rhs)
        if not info or damping > 1e10:
            return d
        damping *= 10


def inner(H, pen, x, g, noise):
    settled = False
    for _ in range(50 + 10 * len(x)):
        v = pen.slope(x, g)
        smooth = pen.smooth(x)
        entering = ~smooth & (pen.norms(v * ~smooth) > noise) & (v != 0)
        if settled and not entering.any():
            break
        u = pen.heading(x, v)
        M = H + np.diag(pen.l2)
        if pen.width > 1:
            norms = pen.norms(x)
            rho = np.where(norms, norms, 1e-6 * pen.norms(v) / (pen.norms(M.diagonal()) + 1e-280))
            c = pen.l1 / np.where(rho, rho, 1.0)
            group = np.arange(len(x)) // pen.width
            M = M + np.diag(c) - np.outer(c * u, u) * (group[:, None] == group)
        free = smooth | entering
        while True:
            d = np.zeros(len(x))
            d[free] = spd_solve(M[np.ix_(free, free)], -v[free])
            wrong = (
                free
                & entering
                & (
                    ((x <= pen.lower) & (d < 0))
                    | ((x >= pen.upper) & (d > 0))
                    | ((pen.norms(x) == 0) & (pen.along(u, d) < 0))
                )
            )
            if not wrong.any():
                break
            free = free & ~wrong
        rate = pen.along(u, d)
        kink = np.where(rate < 0, pen.along(u, x) / -rate, np.inf)
        wall = np.where(d > 0, pen.upper, pen.lower)
        hit = np.where(d != 0, (wall - x) / d, np.inf)
        first = min(kink.min(), hit.min())
        steps = [t for t in (1, 0.5, 0.25, 0.1) if t > first] + [min(first, 1) * 0.5**i for i in range(30)]
        for t in steps:
            y = np.clip(np.where(kink <= t, 0.0, np.where(hit <= t, wall, x + t * d)), pen.lower, pen.upper)
            Hd = H @ (y - x)
            if (y - x) @ (g + Hd / 2) + pen.change(x, y) < 0 or (
                t <= first and (pen.width == 1 or -v @ d < noise @ np.abs(d))
            ):
                break
        else:
            break
        if settled and t == 1 and first >= 1 and not (free & entering).any():
            return y
        x, g, settled = y, g + Hd, t == 1 and first >= 1
    return x


def fit(problem, start, null=False):
    """coef, intercept, converged, gradient (p, K), collapsed."""
    s, p = problem.sample, problem.p
    loss, multi = s.loss, len(problem.coef_shape) == 2
    K = problem.coef_shape[1] if multi else 1
    t = np.ones(K) if problem.response_scale is None else problem.response_scale
    lo, hi = problem.box
    l1, l2 = problem.l1, problem.l2
    if null:
        fixed, rest = problem.penalty_factor > 0, np.clip(0.0, lo, hi)
        lo, hi, l1, l2 = np.where(fixed, rest, lo), np.where(fixed, rest, hi), 0 * l1, 0 * l2
    wall = np.inf if problem.intercept else 0.0
    lo, hi = np.append(-wall, lo)[:, None], np.append(wall, hi)[:, None]
    l1, l2 = np.append(0.0, l1), np.append(0.0, l2)
    kind = GroupLasso if problem.grouped and K > 1 else Lasso
    full = kind(l1.repeat(K), l2.repeat(K), (lo / t).ravel(), (hi / t).ravel(), True, K if kind is GroupLasso else 1)
    b = np.clip(0.0, full.lower, full.upper).reshape(-1, K)
    if problem.intercept and hasattr(loss, "link"):
        b[0] = np.nan_to_num(loss.link(loss.w @ s.y) - loss.w @ s.offset, posinf=0, neginf=0)
    if start is not None:
        c, c0 = problem.answer(*start)
        c, c0 = np.clip(c.reshape(p, K), lo[1:], hi[1:]), c0 * problem.intercept
        if problem.objective(c.reshape(problem.coef_shape), c0) < problem.objective(
            (b[1:] * t).reshape(problem.coef_shape), (b[0] * t).reshape(c0.shape)
        ):
            b = np.clip((np.vstack([c0, c]) / t).ravel(), full.lower, full.upper).reshape(-1, K)
    held = b.any(axis=1) | ((l1 == 0) & (lo < hi)[:, 0])
    held[0] = True
    shape = s.offset.shape
    while True:
        at = np.flatnonzero(held)
        block = s.design.columns(at[1:] - 1)
        Z = np.vstack([np.ones(shape[-1]), (block.toarray() if s.design.sparse else block).T])
        mean = np.zeros(len(at))
        if problem.intercept or problem.family == "cox":
            for _ in range(2):
                shift = Z[1:] @ loss.w
                Z[1:] -= shift[:, None]
                mean[1:] += shift
            Z[1:][np.ptp(Z[1:], axis=1) == 0] = 0
        mean *= problem.intercept
        pen = full.take((at[:, None] * K + np.arange(K)).ravel())
        x = b[at]
        x[0] += mean @ x
        x = x.ravel()

        def predict(x, Z=Z):
            return ((x.reshape(-1, K) * t).T @ Z).reshape(shape)

        converged, last = False, np.inf
        for _ in range(150):
            eta = s.offset + predict(x)
            e = loss.expand(eta)
            g = (Z @ e.gradient.reshape(K, -1).T * t).ravel()
            H = np.zeros((len(Z), K, len(Z), K))
            for k in range(K):
                U = np.zeros((len(Z), K, Z.shape[1]))
                U[:, k] = Z * t[k]
                H[:, k] = (e.hessian_times(U.reshape(-1, *shape)).reshape(U.shape) @ Z.T).transpose(0, 2, 1) * t
            H = H.reshape(len(x), -1)
            size_eta = np.abs(s.offset) + predict(np.abs(x), np.abs(Z)) + (not loss.quadratic)
            error = np.abs(e.gradient) + e.diagonal * size_eta
            noise = 4 * EPS * (np.abs(Z) @ error.reshape(K, -1).T * t).ravel()
            noise = pen.norms(noise) + 1e-13 * pen.l1
            H[np.diag_indices(len(x))] = (
                np.maximum(H.diagonal(), 0) + 1e-16 * (Z**2 @ e.diagonal.reshape(K, -1).T * t**2).ravel()
            )
            y = inner(H, pen, x, g, noise)
            d = y - x
            size = float(np.sum(predict(d) * e.hessian_times(predict(d))) + pen.l2 @ d**2)
            scale = float(np.sum(error * size_eta)) + abs(e.value)
            step, drop = 1.0, g @ d + pen.change(x, y)
            while (
                step > 1e-30
                and not loss.expand(s.offset + predict(y)).value - e.value + pen.change(x, y)
                <= 1e-4 * step * drop + 1e-14 * scale
            ):
                step /= 2
                y = x + step * d
            if step <= 1e-30 or not np.isfinite(size):
                break
            x = y
            if size <= 1e-30 * scale or (last / 2 < size < 1e-17 * scale):
                converged = True
                break
            last = size
        e = loss.expand(s.offset + predict(x))
        b[at] = x.reshape(-1, K)
        b[0] -= mean @ b[at]
        r = e.gradient.reshape(K, -1)
        if problem.intercept:
            r = r - r.sum(axis=1)[:, None] * loss.w
        G = np.vstack([np.zeros(K), s.design.tdot(r).T * t])
        G[at] = Z @ r.T * t
        v = np.abs(full.slope(b.ravel(), G.ravel())).reshape(-1, K).max(axis=1) * ~held
        if not v.any() or not converged:
            break
        worst = np.argsort(-v)[: max(20, len(at))]
        held[worst[v[worst] > 0]] = True
    if problem.family == "multinomial":
        loose = (l1 + l2 == 0) & np.isinf(lo[:, 0]) & np.isinf(hi[:, 0])
        b[loose] -= b[loose].mean(axis=1)[:, None]
    b = np.where(b == lo / t, lo, np.where(b == hi / t, hi, b * t)) + 0.0
    collapsed = not (e.diagonal / loss.w).min() > 1e-9 or e.coupling is not None
    return b[1:].reshape(problem.coef_shape), (b[0] if multi else float(b[0, 0])), converged, G[1:], collapsed
