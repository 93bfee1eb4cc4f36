"""A multinomial fit breaks a limit on an unpenalised column, or does not converge."""

import numpy as np
from glmnet import MultiClassNet

X, y = np.column_stack([range(1, 7), [2.0, 1, 4, 3, 7, 4]]), np.array([1, 1, 2, 3, 2, 3])
broken, empty = (
    MultiClassNet(lambda_values=[lam], penalty_factor=np.array([0.0, 1]), upper_limits=limit).fit(X, y).coefs_
    for lam, limit in ((0.1, 0.5), (0.02, 0.1))
)
print("the limit is 0.5, and the largest coefficient", broken.max())
assert broken.max() > 1
assert len(empty) == 0
