"""Compile patterns over words' readings, and run them over sequences of words."""
