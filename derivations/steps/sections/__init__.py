"""The sections of a derived page: the setting, the stationary point and the curvature."""
