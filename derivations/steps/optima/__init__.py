"""The ways to an optimum: free, under constraints, at kinks, or by iterating."""
