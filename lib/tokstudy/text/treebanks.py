"""Reading Universal Dependencies treebanks."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from tokstudy.text.reading import as_paths, read_lines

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


def word_lines(file: Path) -> Iterator[tuple[str, str, str]]:
    """The form, lemma and part of speech of each word; ranges and empty nodes are passed over."""
    for number, line in enumerate(read_lines(file), 1):
        if line.strip() and not line.startswith("#"):
            fields = line.strip().split("\t")
            if len(fields) != 10:
                raise ValueError(f"{file}, line {number}: CoNLL-U has 10 fields between tabs, not {len(fields)}")
            if fields[0].isdecimal():
                yield fields[1], fields[2], fields[3]
