"""WeightedQuadratic does not compile for a sparse X."""

import numpy as np
from numba import TypingError
from scipy import sparse
from skglm import GeneralizedLinearEstimator, datafits

X, y, weights = sparse.csc_matrix([[1.0], [2], [3], [4]]), np.array([1.0, 3, 2, 6]), np.array([1.0, 5, 5, 1])
try:
    GeneralizedLinearEstimator(datafits.WeightedQuadratic(weights)).fit(X, y)
except TypingError as error:
    print(str(error)[:300])
else:
    raise AssertionError("it fitted")
