"""A sparse X whose entries are out of order, or repeated, gives a wrong fit."""

import numpy as np
from glmnet import GaussNet
from scipy import sparse

backwards = sparse.csc_array(([4.0, 2, 1, 3, 4, 2], [3, 1, 0, 3, 2, 0], [0, 3, 6]))
halved = sparse.csc_array((backwards.data.repeat(2) / 2, backwards.indices.repeat(2), [0, 6, 12]))
y = np.array([1.0, 3, 2, 6])
forms = backwards.toarray(), backwards, halved.sorted_indices()
right, *others = (GaussNet(lambda_values=[0.1]).fit(form, y).coefs_ for form in forms)
print("dense:", right, "out of order and repeated:", *others)
assert not any(np.allclose(other, right, rtol=0.1) for other in others)
