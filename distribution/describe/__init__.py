"""Writes the man page and the shell completions from what the compiler says of itself."""
