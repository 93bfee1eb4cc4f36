"""What a solver is asked, how its answers are judged, and the runner that asks.

`catalogue` lists the fixed checks, `laws` states the laws, `trials` runs one check, and `strategies` draws new ones.
"""
