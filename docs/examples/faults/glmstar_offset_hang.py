"""A binomial fit with a large offset never returns."""

import multiprocessing

import numpy as np
from glmnet import LogNet

X, table = np.column_stack([range(1, 7), [2.0, 1, 4, 3, 7, 4]]), np.column_stack([[0, 1, 0, 0, 1, 1], [8.0] * 6])
model = LogNet(lambda_values=[0.1], response_id=0, offset_id=1)
job = multiprocessing.get_context("fork").Process(target=model.fit, args=(X, table))
job.start()
job.join(3)
hung = job.is_alive()
job.kill()
print("no answer after 3 seconds:", hung)
assert hung
