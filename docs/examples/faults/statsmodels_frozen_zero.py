"""A coefficient that is 0 after the second sweep is never looked at again, and the fit claims convergence."""

import numpy as np
import statsmodels.api as sm

X, y = np.array([[3.0, -1, 3], [1, 3, -2], [2, 3, -3], [-1, 1, -3]]), np.array([0.0, 1, 3, 5])
fit = sm.OLS(y, X).fit_regularized(alpha=0.25, maxiter=10_000)
pull = X.T @ (y - X @ fit.params) / 4
print(fit.params, "has gradients", pull, "but a zero coefficient needs one within 0.25")
assert fit.converged
assert max(abs(pull[fit.params == 0])) > 0.3
