"""Reading a user's text into a corpus, without normalising it or removing duplicates."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from tokstudy.text.corpus import Corpus
from tokstudy.text.opening import UNREAD_FORMATS, File, as_paths, files_under, format_of, members, read_lines
from tokstudy.text.records import READERS, Record, from_rows

CorpusSource = str | os.PathLike[str] | Iterable[Any]
Pairs = Iterator[tuple[str, str]]
"""A document and a text of it."""

MAX_BYTES = 4 * 10**9
MAX_LINE_CHARACTERS = 250_000_000
ARCHIVES = {".tar", ".tgz", ".zip", ".7z", ".rar"}


def read_corpus(source: CorpusSource, column: str | None = None) -> Corpus:
    """Read a file, a folder, a list of strings or of `Path`s, a DataFrame, or a dataset of `datasets`.

    A text file is one document and each of its lines a text. A row of a table, or a string in a list, is one text
    and its own document, unless a column `document` says otherwise. `column` names the text's column where that is
    not plain. Blank texts are left out.
    """
    named = source if isinstance(source, str | os.PathLike) else "the corpus"

    def within_limit(pairs: Pairs) -> Pairs:
        n_characters = 0
        for pair in pairs:
            n_characters += len(pair[1])
            if n_characters > MAX_BYTES or len(pair[1]) >= MAX_LINE_CHARACTERS:
                raise ValueError(
                    f"{named} is over the limit of {MAX_BYTES:,} bytes, or has a line of 250 MB; use a sample"
                )
            yield pair

    if not isinstance(source, Corpus):
        source = Corpus.from_pairs(within_limit(read_pairs(source, column, MAX_BYTES, MAX_LINE_CHARACTERS)))
    if not source:
        raise ValueError(f"{named} is empty: it holds no text")
    return source


def read_pairs(source: CorpusSource, column: str | None, max_bytes: int, longest_line: int) -> Pairs:
    """What `read_corpus` holds, a text at a time. A longer line of a text file comes in pieces."""
    if isinstance(source, Corpus):
        return source.pairs()
    if isinstance(source, str | os.PathLike):
        return _from_paths([source], column, max_bytes, longest_line)
    if isinstance(source, pd.DataFrame):
        cells = source.rename(columns=str).astype(object).where(source.notna().to_numpy(), None)
        return _checked("the DataFrame", "", from_rows("the DataFrame", cells.to_dict("records"), column))
    if hasattr(source, "column_names"):
        return _from_dataset("the dataset", "", source, column)
    if isinstance(source, Mapping | bytes):
        raise TypeError(f"cannot read a {type(source).__name__} as a corpus; pass the texts that it holds")
    items = list(source)
    if items and all(isinstance(item, os.PathLike) for item in items):
        return _from_paths(items, column, max_bytes, longest_line)
    if items and all(isinstance(item, str) and "." in item and os.path.isfile(item) for item in items):  # noqa: PTH113
        raise ValueError(
            f"every string in the list names a file ({items[0]}), but strings are read as texts; "
            "pass `pathlib.Path` objects to read the files"
        )
    return ((str(index), _text(item, "text ", index)) for index, item in enumerate(items))


def _from_dataset(origin: object, prefix: str, dataset: Any, column: str | None) -> Pairs:
    if isinstance(dataset, Mapping):
        for split, part in dataset.items():
            yield from _from_dataset(f"{origin}, split {split}", f"{prefix}{split}:", part, column)
    else:
        batches = dataset.with_format(None).iter(batch_size=1000)
        rows = (dict(zip(batch, row, strict=True)) for batch in batches for row in zip(*batch.values(), strict=True))
        yield from _checked(origin, prefix, from_rows(origin, rows, column))


def _checked(origin: object, prefix: str, records: Iterable[Record]) -> Pairs:
    """A text without a document is its own, and an empty cell is a blank text."""
    place = f"{origin}, row "
    for index, (document, text) in enumerate(records):
        if text is not None:
            yield f"{prefix}{index}" if document is None else sys.intern(str(document)), _text(text, place, index + 1)


def _text(text: object, place: str, number: int) -> str:
    if not isinstance(text, str):
        raise ValueError(f"{place}{number} is {text!r:.60}, not a string")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"{place}{number} is not valid Unicode: {error}") from None
    return text


def _from_paths(paths: list[Any], column: str | None, max_bytes: int, longest_line: int) -> Pairs:
    roots = as_paths(paths)
    files = [file for root in roots for file in files_under(root)]
    if (n_bytes := sum(file.stat().st_size for file in files)) > max_bytes:
        raise ValueError(f"{roots[0]} holds {n_bytes:,} bytes, over the limit of {max_bytes:,}; use a sample")
    saved = {
        file.parent for file in files if file.name == "state.json" and file.with_name("dataset_info.json").exists()
    }
    files = [file for file in files if file.parent not in saved and not (saved and file.name == "dataset_dict.json")]
    for path in files:
        if path.suffix.lower() != ".zip":
            _refuse_unread(path)
    # Relative names, so that moving a folder changes nothing.
    base = os.path.commonpath([root.absolute() if root.is_dir() else root.absolute().parent for root in roots])
    for path in sorted(saved) + files:
        name = os.fsencode(path.absolute().relative_to(base).as_posix()).decode(errors="backslashreplace")
        if path in saved:
            from datasets import Dataset

            yield from _from_dataset(path, f"{name}:", Dataset.load_from_disk(str(path)), column)
            continue
        for file in members(path):
            document = name if isinstance(file, Path) else f"{name}/{file.at}"
            _refuse_unread(file)
            if reader := READERS.get(format_of(file)):
                yield from _checked(file, f"{document}:", reader(file, column))
            else:
                yield from ((document, line) for line in read_lines(file, longest_line))


def _refuse_unread(file: File) -> None:
    if (suffix := format_of(file)) in UNREAD_FORMATS:
        raise ValueError(f"{file}: a {suffix} file is not plain text; save it as text, CSV, JSON or Parquet")
    if suffix in ARCHIVES:
        raise ValueError(f"{file} is an archive; unpack it first")
