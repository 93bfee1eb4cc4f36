"""In glum 3.1.3 the cross-validated grid ignores the offset, P1 and scale_predictors."""

import numpy as np
from glum import GeneralizedLinearRegressorCV
from sklearn.model_selection import KFold

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([1.0, 3, 2, 6])
cases = ({}, None), ({}, y / 2), ({"P1": np.full(2, 10.0)}, None), ({"scale_predictors": True}, None)
tops = [
    GeneralizedLinearRegressorCV(l1_ratio=1, cv=KFold(2), n_alphas=2, **settings).fit(X, y, offset=offset).alphas_[0]
    for settings, offset in cases
]
print("four different problems, and the top of each grid:", tops)
assert np.allclose(tops, tops[0])
