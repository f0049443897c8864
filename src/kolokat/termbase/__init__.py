"""People's decisions, and learning from them."""
