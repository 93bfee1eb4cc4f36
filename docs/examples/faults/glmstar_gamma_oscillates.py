"""A gamma fit with no intercept can swing about the optimum for ever, and says so only in a debug log."""

import numpy as np
from glmnet.glmnet import GLMNet, GLMNetControl
from statsmodels.genmod import families

X, y = np.array([[3.0, 3], [-3, -3], [0, -2], [3, 1], [2, 2]]), np.array([5.0, 5, 4, 2, 2])
settings = {"family": families.Gamma(families.links.Log()), "fit_intercept": False, "standardize": False}
controls = (GLMNetControl(thresh=1e-16, epsnr=1e-14, mxitnr=steps) for steps in (200, 201))
even, odd = (GLMNet(lambda_values=[0.3], control=control, **settings).fit(X, y).coefs_ for control in controls)
print("after 200 steps:", even, "and after 201:", odd)
assert abs(even - odd).max() > 1e-4
