"""The readable solver: cyclic coordinate descent inside iteratively reweighted least squares.

Read coordinate.py, subproblem.py, model.py and irls.py, in that order. docs/mathematics.md derives each formula.
The other files add a shortcut for correlated columns, and the models that have no single response per row.
"""

from oracle.reference.coordinate import coordinate_update, soft_threshold
from oracle.reference.solver import fit, iterates, path

__all__ = ["coordinate_update", "fit", "iterates", "path", "soft_threshold"]
