"""From counts to rows: filters, pooling, nesting and the form that is shown."""
