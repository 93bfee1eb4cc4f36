"""The top of the grid ignores limits, so its first fits can all be null."""

import numpy as np
from glmnet import GaussNet

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([1.0, 3, 2, 6])
null_fits = (~GaussNet(upper_limits=np.array([0, np.inf])).fit(X, y).coefs_.any(axis=1)).sum()
print(null_fits, "fits are null, where one should be")
assert null_fits > 5
