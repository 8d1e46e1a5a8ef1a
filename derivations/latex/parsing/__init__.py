"""From text to neutral syntax: tokens, macros, spelling, rows and statements, expressions."""
