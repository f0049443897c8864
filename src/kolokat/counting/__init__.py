"""Exact n-gram counts, as passes over shards."""
