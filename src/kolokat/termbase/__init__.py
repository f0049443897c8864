"""A project's concepts, the decisions on their terms, and glossaries in and out."""
