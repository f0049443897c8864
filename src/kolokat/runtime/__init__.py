"""Threads, the cluster, the memory budget, temporary folders and operations on integer arrays."""
