"""What the Makefile calls: planning a run, executing notebooks, building the site and publishing."""
