"""The fallback line search raises an error when a Poisson fit's first step overflows."""

import numpy as np
import statsmodels.api as sm

X, y = np.array([[1.0], [2], [3]]) * 1e5, np.array([1.0, 20, 30])
try:
    sm.GLM(y, X, sm.families.Poisson()).fit_regularized(alpha=0.1)
except RuntimeError as error:
    print(error)
else:
    raise AssertionError("it fitted")
