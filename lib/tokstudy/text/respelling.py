"""Other ways of writing the same text, to ask what a tokenizer's script costs."""

from collections.abc import Callable

from tokstudy.text.serbian import to_latin

RESPELLINGS: dict[str, Callable[[str], str]] = {"Latin script": to_latin, "capitals": str.upper}
