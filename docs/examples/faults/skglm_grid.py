"""The grid of GeneralizedLinearEstimatorCV ignores the intercept, l1_ratio and penalty weights."""

import numpy as np
from skglm import datafits, penalties, solvers
from skglm.cv import GeneralizedLinearEstimatorCV

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([1.0, 3, 2, 6])
parts = datafits.Quadratic(), penalties.L1_plus_L2(1.0, 0.5), solvers.AndersonCD(fit_intercept=True)
top = GeneralizedLinearEstimatorCV(*parts, l1_ratio=0.5, cv=2, n_alphas=2).fit(X, y).alphas_[0]
threshold = max(abs(X.T @ (y - y.mean()))) / 4 / 0.5
print("the grid starts at", top, "and the first coefficient enters at", threshold)
assert top == max(abs(X.T @ y)) / 4 > 2 * threshold
