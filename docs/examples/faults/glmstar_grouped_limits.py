"""A grouped penalty with limits that are not 0 is not minimised."""

import numpy as np
from glmnet import MultiGaussNet
from glmnet.paths.fastnet import FastNetControl
from scipy.optimize import minimize

X = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3], [5, 7], [6, 4]])
y = np.array([[1.0, 2], [3, 1], [2, 0], [6, 1], [5, -1], [9, 0]])


def objective(b):
    return np.var(y - X @ b.reshape(2, 2), axis=0).sum() / 2 + 2 * np.linalg.norm(b.reshape(2, 2), axis=1).sum()


settings = {"lower_limits": -0.1, "upper_limits": 0.1, "standardize": False, "control": FastNetControl(thresh=1e-20)}
b = MultiGaussNet(lambda_values=[2.0], **settings).fit(X, y).coefs_.ravel()
best = minimize(objective, b, bounds=[(-0.1, 0.1)] * 4)
print("its objective:", objective(b), "and a lower one within the limits:", best.fun)
assert best.fun < objective(b) - 1e-5
