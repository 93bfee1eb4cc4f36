"""Verdicts that are proofs. `kernel` is the trusted part; the rest looks for the points that it is given."""

from oracle.judge.enclosure import Enclosure, prove
from oracle.judge.scale import null_scale
from oracle.judge.verdict import Verdict, check

__all__ = ["Enclosure", "Verdict", "check", "null_scale", "prove"]
