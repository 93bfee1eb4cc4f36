"""saga's step size ignores sample weights, so it does not converge if they are large."""

import numpy as np
from sklearn.linear_model import LogisticRegression

X, y, weights = np.array([[1.0], [2], [3], [4]]), np.array([0, 1, 0, 1]), np.array([10, 10, 10, 10])
model = LogisticRegression(solver="saga", tol=1e-10, max_iter=100_000, random_state=0)
weighted = model.fit(X, y, sample_weight=weights).coef_
repeated = model.fit(X.repeat(weights, axis=0), y.repeat(weights)).coef_
print("weighted rows:", weighted, "repeated rows:", repeated)
assert not np.allclose(weighted, repeated, rtol=0.1)
