"""Reading Universal Dependencies treebanks."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from tokstudy.text.opening import as_paths, read_lines

TreebankSource = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
_SPLITS = ("train", "dev", "test")


def treebank_files(source: TreebankSource) -> list[Path]:
    """Files in the order given; a folder's in the order train, dev, test."""
    files = []
    for path in as_paths(source):
        inside = sorted(path.glob("[!.]*.conllu"), key=lambda file: ([s not in file.stem for s in _SPLITS], file))
        if path.is_dir() and not inside:
            raise FileNotFoundError(f"{path} holds no .conllu file")
        files += inside or [path]
    return files


class Word(NamedTuple):
    form: str
    lemma: str
    upos: str
    features: str
    head: int
    """The place of the word that it depends on, from 1; 0 for none."""
    relation: str


def sentences(file: Path) -> Iterator[tuple[str, list[Word]]]:
    """Each sentence's text and words; ranges and empty nodes are passed over."""
    text, words = "", list[Word]()
    for number, line in enumerate(map(str.strip, chain(read_lines(file), [""])), 1):
        if line.startswith("# text ="):
            text = line.partition("=")[2].strip()
        elif not line and words:
            yield text, words
            text, words = "", []
        elif line and not line.startswith("#"):
            if len(fields := line.split("\t")) != 10:
                raise ValueError(f"{file}, line {number}: CoNLL-U has 10 fields between tabs, not {len(fields)}")
            place, form, lemma, upos, _, features, head, relation = fields[:8]
            if place.isdecimal():
                words.append(Word(form, lemma, upos, features, int(head) if head.isdecimal() else 0, relation))


def word_lines(file: Path) -> Iterator[tuple[str, str, str]]:
    """The form, lemma and part of speech of each word."""
    return (word[:3] for _, words in sentences(file) for word in words)
