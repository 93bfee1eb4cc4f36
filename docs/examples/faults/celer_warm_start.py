"""A warm start is not corrected on a column that is now constant, or where it is negative under positive=True."""

import numpy as np
from celer import Lasso

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([1.0, 3, 2, 6])
constant = Lasso(0.1, warm_start=True).fit(X, y).fit(X * [1, 0], y).coef_
positive = Lasso(0.1, warm_start=True).fit(X, y).set_params(positive=True).fit(X, y).coef_
print(constant[1], "should be 0, and", positive, "should not be negative")
assert constant[1] != 0
assert positive.min() < 0
