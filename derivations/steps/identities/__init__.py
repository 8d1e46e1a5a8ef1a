"""The steps from one side of an identity to the other."""
