"""With no intercept, a start that is not 0 on a column of zeros is never corrected."""

import numpy as np
from glum import GeneralizedLinearRegressor

X, y = np.array([[1.0, 0], [2, 0], [3, 0], [4, 0]]), np.array([1.0, 3, 2, 6])
model = GeneralizedLinearRegressor(alpha=0.1, l1_ratio=1, fit_intercept=False, start_params=np.ones(2)).fit(X, y)
print(model.coef_[1], "should be 0")
assert model.coef_[1] == 1
