"""After extrapolation, AndersonCD's fitted values drift from its coefficients, so it claims a false accuracy."""

import numpy as np
from skglm import ElasticNet

rng, worst = np.random.RandomState(0), 0.0
for _ in range(200):  # Rounding decides which problems show it.
    X = rng.randn(30, 6).cumsum(axis=1)
    y = 3 + X[:, 1] + rng.randn(30)
    _, fits, claims, _ = ElasticNet(l1_ratio=1.0, tol=1e-10).path(X, y, np.geomspace(2, 0.1, 15))
    intercept_gradients = abs((y[:, None] - X @ fits[:-1] - fits[-1]).mean(axis=0))
    worst = max(worst, intercept_gradients[claims <= 1e-10].max(initial=0))
print("it claims a violation under 1e-10 where the intercept's gradient is", worst)
assert worst > 1e-7
