"""The default ranking: features of rows, and a small model over them."""
