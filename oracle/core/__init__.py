"""The problem: its data, its families and its objective."""
