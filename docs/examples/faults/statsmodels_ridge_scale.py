"""A gamma or Tweedie ridge fit divides the loss by an estimated dispersion, which no other penalty does."""

import numpy as np
import statsmodels.api as sm

X, y = np.array([[1.0], [2], [3], [4]]), np.array([1.0, 3, 2, 6])
model = sm.GLM(y, X, sm.families.Gamma(sm.families.links.Log()))
ridge, nearly_ridge = (model.fit_regularized(alpha=1.0, L1_wt=share).params for share in (0, 1e-9))
print("L1_wt=0 gives", ridge, "and L1_wt=1e-9 gives", nearly_ridge)
assert not np.allclose(ridge, nearly_ridge, rtol=0.01)
