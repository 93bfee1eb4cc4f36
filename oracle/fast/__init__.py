"""The fast solver: a working-set Newton method that reaches full precision. docs/speed.md describes it."""

from oracle.fast.fits import descend, lambda_max, null_fit, path, solve

__all__ = ["descend", "lambda_max", "null_fit", "path", "solve"]
