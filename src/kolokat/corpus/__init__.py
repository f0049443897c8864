"""The corpus as a vocabulary and shards of integer ids."""
