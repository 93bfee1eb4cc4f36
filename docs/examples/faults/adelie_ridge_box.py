"""A ridge fit of several responses within bounds exhausts the iterations."""

import adelie
import numpy as np

X, y = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3]]), np.array([[1.0, 2], [3, 1], [2, 0], [6, 1]])
boxes = [adelie.constraint.box(np.zeros(2), np.full(2, np.inf)) for _ in range(2)]
state = adelie.grpnet(X, adelie.glm.multigaussian(y), alpha=0, constraints=boxes, lmda_path=[0.1])
print(state.error)
assert "max iterations" in state.error
