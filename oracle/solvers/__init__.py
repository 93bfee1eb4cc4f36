"""What a solver under test looks like, and how it is called."""
