"""From one answer, infer the problem that was really solved, and say so in plain words."""

from oracle.diagnosis.cause import Cause
from oracle.diagnosis.messages import assert_optimal, describe, explain
from oracle.diagnosis.search import diagnose

__all__ = ["Cause", "assert_optimal", "describe", "diagnose", "explain"]
