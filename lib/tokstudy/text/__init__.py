"""Text: reading it, preparing it for an experiment, and indexing its words."""
