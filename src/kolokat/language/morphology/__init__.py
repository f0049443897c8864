"""Analyse and inflect words from tables of stems and paradigms, for any language that has them."""
