"""A subscription's limits: their windows, what a point costs, and who took the points."""
