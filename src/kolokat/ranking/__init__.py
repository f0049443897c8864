"""Rank candidates: their features, the fitted models, and learning from decisions."""
