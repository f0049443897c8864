"""Multi-word terms, names and collocations from documents."""
