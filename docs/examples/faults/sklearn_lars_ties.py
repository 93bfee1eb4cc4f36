"""When columns tie, as duplicates do, LassoLars can take a wrong sign in silence, or stop short with a warning."""

import numpy as np
from sklearn.linear_model import Lasso, LassoLars

duplicated = [[7, 6, -6], [-5, 3, -3], [-6, -5, 5], [-1, 8, -8], [3, -1, 1]], [5, 2, 0, 3, -6]
tied = [[3, 3], [0, 3], [2, 3], [2, 0]], [-2, 5, -1, 1]
for X, y in duplicated, tied:
    fits = [model.fit(X, y) for model in (LassoLars(0.2, fit_intercept=False), Lasso(0.2, fit_intercept=False))]
    lars, descent = (np.mean((y - fit.predict(X)) ** 2) / 2 + 0.2 * abs(fit.coef_).sum() for fit in fits)
    print("the objective of LassoLars is", lars, "and that of Lasso", descent)
    assert lars > descent + 0.01
