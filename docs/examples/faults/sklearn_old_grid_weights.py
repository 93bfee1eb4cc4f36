"""In scikit-learn 1.5.2 the grid of LassoCV ignores sample_weight."""

import numpy as np
from sklearn.linear_model import LassoCV

X, y, weights = np.array([[1.0], [2], [3], [4]]), np.array([1.0, 3, 2, 6]), np.array([1, 5, 5, 1])
weighted = LassoCV(cv=2).fit(X, y, sample_weight=weights).alphas_[0]
repeated = LassoCV(cv=2).fit(X.repeat(weights, axis=0), y.repeat(weights)).alphas_[0]
print("weighted rows:", weighted, "repeated rows:", repeated)
assert weighted > 2 * repeated
