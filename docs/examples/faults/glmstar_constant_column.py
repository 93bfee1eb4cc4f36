"""GLMNet raises an error when it standardises a constant column."""

import numpy as np
from glmnet import GLMNet
from statsmodels.genmod import families

X, y = np.array([[1.0, 0], [2, 0], [3, 0], [4, 0]]), np.array([1.0, 3, 2, 6])
try:
    GLMNet(family=families.Gamma(families.links.Log()), lambda_values=[0.1]).fit(X, y)
except ValueError as error:
    print(error)
else:
    raise AssertionError("it fitted")
