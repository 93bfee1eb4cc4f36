"""Run many checks on one solver: in turn or on an executor, drawn afresh, or shrunk after a failure."""
