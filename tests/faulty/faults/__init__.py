"""Solvers with one fault each, drawn from the kinds that real libraries have had."""

from faulty.faults import entry_points, guards, method, objective, routes, side_steps  # noqa: F401 (each lists its own)
from faulty.faults.registry import FAULTS

__all__ = ["FAULTS"]
