"""In some families a weight of 0 is not the same as leaving the row out."""

import numpy as np
import statsmodels.api as sm

X, y = np.array([[1.0, 1], [1, 2], [1, 3], [1, 4]]), np.array([1.0, 3, 2, 6])
family = sm.families.Tweedie(var_power=1.5)
weighted = sm.GLM(y, X, family, var_weights=np.array([4, 4, 4, 0]) / 3).fit_regularized(alpha=[0, 0.1], maxiter=500)
dropped = sm.GLM(y[:3], X[:3], family).fit_regularized(alpha=[0, 0.1], maxiter=500)
print("weight 0:", weighted.params, "row left out:", dropped.params)
assert not np.allclose(weighted.params, dropped.params, rtol=0.01)
