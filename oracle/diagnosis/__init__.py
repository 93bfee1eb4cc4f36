"""From one answer, infer the problem that was really solved, and say so in plain words."""

from oracle.diagnosis.cause import Cause
from oracle.diagnosis.messages import assert_optimal, describe, discrepancy, explain
from oracle.diagnosis.search import causes, diagnose

__all__ = ["Cause", "assert_optimal", "causes", "describe", "diagnose", "discrepancy", "explain"]
