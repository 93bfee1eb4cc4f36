"""The trusted code: a verdict is true if this package and the formulas in oracle.core are. See docs/proof.md.

Nothing here searches for an optimum. Points and choices come from outside, and a bad one only loosens a bound.
"""
