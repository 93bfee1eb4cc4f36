"""MultiTaskLasso leaves the intercepts at 0 when alpha is large."""

import numpy as np
from skglm import MultiTaskLasso

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([[1.0, 2], [3, 1], [2, 0], [6, 1]])
model = MultiTaskLasso(100.0).fit(X, y)
print(model.intercept_, "should be", y.mean(axis=0))
assert not model.intercept_.any()
