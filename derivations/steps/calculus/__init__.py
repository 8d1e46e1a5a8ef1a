"""Untrusted algebra and differentiation on terms, which keep the brackets that the author wrote."""
