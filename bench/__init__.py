"""Each stage against its peer, as ratios within one run. `make bench` runs this."""
