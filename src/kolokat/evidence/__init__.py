"""What the text says of a phrase: concordances, example sentences and collocates."""
