"""Read users' own data and coefficients as they save them, and say what was read. docs/files.md gives the rules."""
