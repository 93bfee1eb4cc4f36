"""MultiTaskLasso calls a method that scikit-learn has removed, so it cannot fit at all."""

import numpy as np
from celer import MultiTaskLasso

try:
    MultiTaskLasso(0.1).fit(np.eye(3), np.eye(3))
except AttributeError as error:
    print(error)
else:
    raise AssertionError("it fitted")
