"""With positive=True, LassoLars is not optimal at small alpha. Its documentation of `positive` says so."""

import numpy as np
from sklearn.linear_model import Lasso, LassoLars

X, y = [[-1, -1], [0, -1], [2, 0]], [4, 5, 4]
lars, descent = (kind(0.2, fit_intercept=False, positive=True).fit(X, y).coef_ for kind in (LassoLars, Lasso))
print("LassoLars:", lars, "Lasso:", descent)
assert not np.allclose(lars, descent, rtol=0.1)
