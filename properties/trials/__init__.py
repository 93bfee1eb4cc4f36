"""How each kind of check is put to a solver, and how its answers are judged."""

from oracle.properties.trials.run import TRIALS, run_check

__all__ = ["TRIALS", "run_check"]
