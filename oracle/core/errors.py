"""The errors that callers can act on."""


class InputError(ValueError):
    """An argument or a file is not valid. The message names it and the first offending place."""


class NoMinimiser(InputError):
    """The objective keeps falling along some direction, so no finite answer is optimal."""


class NotConverged(ArithmeticError):
    """`solve` could not reach the optimum in double precision."""


class Unprovable(ArithmeticError):
    """`prove` cannot enclose the coefficients: they are not unique, or a tie cannot be settled."""
