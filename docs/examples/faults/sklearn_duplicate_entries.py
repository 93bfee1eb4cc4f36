"""Repeated entries of a sparse X, which scipy adds up, spoil the coordinate descent."""

import numpy as np
from scipy import sparse
from sklearn.linear_model import Lasso

X = sparse.csc_matrix(([0.5, 0.5, 1.0, 1.0, 2.0, 2.0], [0, 0, 1, 1, 2, 2], [0, 6]), shape=(3, 1))
y = np.array([1.0, 3, 4])
from_dense, from_sparse = (Lasso(0.1, tol=1e-12).fit(form, y).coef_ for form in (X.toarray(), X))
print("dense:", from_dense, "sparse:", from_sparse)
assert not np.allclose(from_dense, from_sparse, rtol=0.01)
