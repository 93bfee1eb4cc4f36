"""saga needs columns of similar scale, the intercept's included. The documentation of `solver` says so."""

import numpy as np
from sklearn.linear_model import LogisticRegression

X, y = 1e6 * np.array([[1.0], [2], [3], [4]]), [0, 1, 0, 1]
models = (LogisticRegression(C=1e-12, solver=solver, tol=1e-10, max_iter=20_000) for solver in ("saga", "newton-cg"))
saga, newton = (model.fit(X, y).intercept_ for model in models)
print("the intercept is", saga, "and should be", newton)
assert abs(saga - newton) > 0.5
