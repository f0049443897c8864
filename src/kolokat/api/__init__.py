"""The public surface. `Corpus` is put together from one class a topic."""
