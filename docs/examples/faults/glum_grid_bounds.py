"""The top of the grid ignores bounds, so its first fits can all be null."""

import numpy as np
from glum import GeneralizedLinearRegressor

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([1.0, 3, 2, 6])
model = GeneralizedLinearRegressor(alpha_search=True, l1_ratio=1, upper_bounds=np.array([0, np.inf])).fit(X, y)
null_fits = (~model.coef_path_.any(axis=1)).sum()
print(null_fits, "fits are null, where one should be")
assert null_fits > 5
