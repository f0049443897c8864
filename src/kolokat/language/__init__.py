"""Words and their readings; one profile a language."""
