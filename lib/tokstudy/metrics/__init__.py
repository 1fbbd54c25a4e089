"""Intrinsic metrics: what can be said of a tokenizer and a text without training a model."""
