"""In scikit-learn 1.5.2 a warm start keeps the coefficient of a column that is now all zeros."""

import numpy as np
from sklearn.linear_model import Lasso

X, y = np.array([[1.0], [2], [3], [4]]), np.array([1.0, 3, 2, 6])
model = Lasso(0.1, warm_start=True).fit(X, y).fit(0 * X, y)
print(model.coef_, "should be 0")
assert model.coef_[0] > 1
