"""A GLM ridge fit ignores the tolerances that it is given, and stops silently when the columns are small."""

import numpy as np
import statsmodels.api as sm

X, y = np.array([[1.0], [2], [3], [4]]), np.array([0.0, 1, 0, 1])
models = {unit: sm.GLM(y, unit * X, sm.families.Binomial()) for unit in (1, 1e-5)}
fits = [unit * model.fit_regularized(alpha=unit**2, L1_wt=0, cnvrg_tol=1e-30).params for unit, model in models.items()]
print("one problem in two units:", *fits)
assert not np.allclose(*fits, rtol=0.1)
