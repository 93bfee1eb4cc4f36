"""A constant column in a sparse X can go undetected, and then ruins the grid."""

import numpy as np
from glmnet import GaussNet
from scipy import sparse

X, y = np.column_stack([range(1, 7), [2, 1, 4, 3, 7, 4], [0.3] * 6]), np.array([1.0, 3, 2, 6, 5, 9])
tops = [GaussNet().fit(form, y).lambda_values_[0] for form in (X, sparse.csc_array(X))]
print("dense and sparse:", tops)
assert np.isfinite(tops).tolist() == [True, False]
