"""Losses without a closed form, and the cross-check of those with one."""
