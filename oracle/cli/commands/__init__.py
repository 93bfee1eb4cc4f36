"""One module for each command, with `add_arguments(parser)` and `run(args) -> int`.

Only the chosen one is imported, and it imports the numerical code inside `run`, so that --help answers at once.
"""
