"""The top of the grid comes from the wrong null model if there is an offset or an unpenalised column."""

import numpy as np
from glum import GeneralizedLinearRegressor, GeneralizedLinearRegressorCV

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([1.0, 3, 2, 6])
for given, offset in ({"P1": np.array([0.0, 1])}, None), ({}, np.array([0.0, 0, 0, 2])):
    settings = {"family": "poisson", "l1_ratio": 1, "gradient_tol": 1e-10} | given
    top = GeneralizedLinearRegressorCV(cv=2, n_alphas=2, **settings).fit(X, y, offset=offset).alphas_[0]
    fits = [GeneralizedLinearRegressor(alpha=k * top, **settings).fit(X, y, offset=offset) for k in (1.1, 0.9)]
    above, below = (fit.coef_[given.get("P1", np.ones(2)) > 0] for fit in fits)
    print("penalised coefficients just above the top:", above, "and just below:", below)
    assert above.any() == below.any()  # Only those below should be in the model.
