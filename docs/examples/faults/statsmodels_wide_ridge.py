"""With more columns than rows, a ridge fit with one alpha for each column searches only the row space of X."""

import numpy as np
import statsmodels.api as sm

X, y = np.array([[1.0, 2]]), np.array([3.0])  # The first column is the intercept: (3, 0) fits exactly, at no cost.
fit = sm.OLS(y, X).fit_regularized(alpha=[0.0, 1.0], L1_wt=0)
print(fit.params, "should be [3, 0]")
assert not np.allclose(fit.params, [3, 0], atol=0.1)
