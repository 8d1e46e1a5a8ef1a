"""From syntax in a scope to terms. `readings` is the way in, and `expressions` the dispatch."""
