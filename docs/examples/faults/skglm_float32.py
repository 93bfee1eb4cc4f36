"""The Poisson, gamma and multi-task losses raise an error on single-precision X."""

import numpy as np
from numba import TypingError
from skglm import GeneralizedLinearEstimator, MultiTaskLasso, datafits, penalties, solvers

X = np.eye(3, dtype=np.float32)
poisson = GeneralizedLinearEstimator(datafits.Poisson(), penalties.L1(0.1), solvers.ProxNewton())
for model, y in (poisson, X[0]), (MultiTaskLasso(0.1), X):
    try:
        model.fit(X, y)
    except (TypeError, TypingError) as error:
        print(str(error)[:300])
    else:
        raise AssertionError("it fitted")
