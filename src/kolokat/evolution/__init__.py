"""Genetic programming over formula trees."""
