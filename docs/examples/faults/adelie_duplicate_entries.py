"""Repeated entries of a sparse X, which scipy adds up, give wrong or NaN coefficients with no error."""

import adelie
import numpy as np
from scipy import sparse

X = sparse.csc_matrix(([0.5, 0.5, 1.0, 1.0, 2.0, 2.0], [0, 0, 1, 1, 2, 2], [0, 6]), shape=(3, 1))
glm = adelie.glm.gaussian(np.array([1.0, 3, 4]))
states = [adelie.grpnet(form, glm, lmda_path=[0.1]) for form in (X.toarray(), adelie.matrix.sparse(X))]
from_dense, from_sparse = (state.betas.toarray() for state in states)
print("dense:", from_dense, "sparse:", from_sparse)
assert not states[1].error
assert not np.allclose(from_dense, from_sparse, rtol=0.01)
