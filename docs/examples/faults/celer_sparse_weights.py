"""Sample weights give another answer when X is sparse."""

import numpy as np
from celer import Lasso
from scipy import sparse

X, y, weights = np.array([[1.0], [2], [3], [4]]), np.array([1.0, 3, 2, 6]), np.array([1.0, 5, 5, 1])
fits = [Lasso(0.1, tol=1e-10).fit(form, y, sample_weight=weights).coef_ for form in (X, sparse.csc_matrix(X))]
print("dense and sparse:", *fits)
assert not np.allclose(*fits, rtol=0.1)
