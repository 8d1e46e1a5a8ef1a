"""Closed forms on data: statistics of the rows, in float64 or as exact sums."""
