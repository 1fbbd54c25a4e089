"""Morpheme lexicons from word lists, and the gold data that judges them."""
