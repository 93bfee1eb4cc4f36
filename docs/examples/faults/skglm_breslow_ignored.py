"""CoxEstimator uses Efron's rule even when method="breslow"."""

import numpy as np
from skglm import CoxEstimator

X, y = np.array([[1.0], [2], [3], [4], [5], [6]]), np.column_stack([[1.0, 2, 1, 1, 2, 2], np.ones(6)])
breslow, efron = (CoxEstimator(1e-9, method=method, tol=1e-10).fit(X, y).coef_ for method in ("breslow", "efron"))
print("Breslow:", breslow, "Efron:", efron, "where R's coxph gives -0.1411 and -0.1703")
assert breslow == efron
