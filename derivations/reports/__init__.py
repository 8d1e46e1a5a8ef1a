"""Results as people and other programs read them: terminal, JSON, GitHub, SARIF and HTML."""
