"""ProxNewton raises an error on a weighted lasso with an intercept."""

import numpy as np
from skglm import GeneralizedLinearEstimator, datafits, penalties, solvers

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([1.0, 3, 2, 6])
penalty = penalties.WeightedL1(0.1, np.array([1.0, 2]))
try:
    GeneralizedLinearEstimator(datafits.Poisson(), penalty, solvers.ProxNewton()).fit(X, y)
except ValueError as error:
    print(str(error)[:300])
else:
    raise AssertionError("it fitted")
