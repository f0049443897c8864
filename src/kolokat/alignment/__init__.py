"""Align translations by sentence and by word, and find the equivalents of terms."""
