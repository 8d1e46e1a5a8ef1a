"""The language server: `checker` judges in the background, and `protocol` speaks to the editor."""
