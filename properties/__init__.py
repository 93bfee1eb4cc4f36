"""What a solver is asked, how its answers are judged, and the runner that asks.

`laws` states the laws, `catalogue` lists the fixed checks, and `strategies` draws new ones. `trials` runs one check,
`running` runs many, and `findings` groups their failures. All of them speak in `records`.
"""
