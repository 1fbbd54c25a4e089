"""What every layer leans on: names, files, the cache and the tables."""
