"""PHReg.fit_regularized uses Breslow's rule even when ties="efron"."""

import numpy as np
from statsmodels.duration.hazard_regression import PHReg

X, times = np.array([[1.0], [2], [3], [4], [5], [6]]), np.array([1, 2, 1, 1, 2, 2])
regularised = PHReg(times, X, ties="efron").fit_regularized(alpha=0.0).params
efron, breslow = (PHReg(times, X, ties=ties).fit().params for ties in ("efron", "breslow"))
print("with no penalty it gives", regularised, "where Efron gives", efron, "and Breslow", breslow)
assert np.allclose(regularised, breslow)
assert not np.allclose(regularised, efron, rtol=0.1)
