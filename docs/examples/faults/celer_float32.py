"""LogisticRegression raises an error on single-precision X."""

import numpy as np
from celer import LogisticRegression

try:
    LogisticRegression().fit(np.array([[1], [-2], [3], [-4]], np.float32), [1, 0, 1, 0])
except ValueError as error:
    print(error)
else:
    raise AssertionError("it fitted")
