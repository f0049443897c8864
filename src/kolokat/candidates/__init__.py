"""Turn counted n-grams and typed phrases into rows: pooling, filters, nesting and citation forms."""
