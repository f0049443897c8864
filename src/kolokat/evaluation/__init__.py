"""Samples, agreement, gold sets, metrics and reports."""
