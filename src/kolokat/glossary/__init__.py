"""Make a glossary from candidates: entries with their spellings, kinds, examples and definitions."""
