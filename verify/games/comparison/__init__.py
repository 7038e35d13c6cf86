"""Which forecasters are better than which."""
