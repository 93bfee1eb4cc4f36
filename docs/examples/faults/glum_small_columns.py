"""scale_predictors does not scale a column whose spread is under about 1e-7."""

import numpy as np
from glum import GeneralizedLinearRegressor

X, y = np.array([[1.0], [2], [3], [4]]), np.array([1.0, 3, 2, 6])
model = GeneralizedLinearRegressor(alpha=0.1, l1_ratio=1, scale_predictors=True)
ordinary, small = (model.fit(unit * X, y).coef_[0] * unit for unit in (1, 1e-8))
print("the units of X should not matter:", ordinary, small)
assert small == 0 < ordinary
