"""The notation of probability."""
