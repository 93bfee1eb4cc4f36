"""ProxNewton's warm start keeps the coefficient of a column that is now all zeros."""

import numpy as np
from skglm import GeneralizedLinearEstimator, datafits, penalties, solvers

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([1.0, 3, 2, 6])
solver = solvers.ProxNewton(warm_start=True, max_pn_iter=50)
model = GeneralizedLinearEstimator(datafits.Poisson(), penalties.L1(0.1), solver).fit(X, y).fit(X * [1, 0], y)
print(model.coef_[1], "should be 0")
assert model.coef_[1] != 0
