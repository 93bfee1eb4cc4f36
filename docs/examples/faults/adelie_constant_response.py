"""A constant response exhausts the iterations, though the intercept alone fits it."""

import adelie
import numpy as np

state = adelie.grpnet(np.array([[1.0], [2], [3], [4]]), adelie.glm.gaussian(np.full(4, 2.0)), lmda_path=[0.1])
print(state.error)
assert "max coordinate descents" in state.error
