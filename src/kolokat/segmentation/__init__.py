"""Segment text into multi-word units, and join phrases in running text."""
