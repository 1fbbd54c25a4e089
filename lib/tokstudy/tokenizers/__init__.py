"""Tokenizers: one protocol, with ways to load and to train them."""
