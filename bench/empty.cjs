// Does nothing, to show what Node itself costs.
