"""saga's stopping rule does not look at the intercept, so it stops at once if the coefficients stay at 0."""

import numpy as np
from sklearn.linear_model import LogisticRegression

X, y = np.array([[1.0], [2], [3], [4]]), np.array([1, 0, 1, 1])
model = LogisticRegression(C=0.01, l1_ratio=1, solver="saga", tol=1e-12, max_iter=100_000, random_state=0).fit(X, y)
print("the intercept is", model.intercept_, "after", model.n_iter_, "epochs, and should be log(3) =", np.log(3))
assert model.coef_ == 0
assert abs(model.intercept_ - np.log(3)) > 0.1
