"""Show occurrences in context: concordances, example sentences and collocates."""
