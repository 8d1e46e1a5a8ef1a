"""Reasoning on whole products of matrices, which single entries do not show."""
