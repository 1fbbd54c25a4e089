"""Reading a user's text into a corpus, without normalising it or removing duplicates."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from pathlib import Path
from typing import Any

import pandas as pd

from tokstudy.text.corpus import Corpus

CorpusSource = str | os.PathLike[str] | Iterable[Any]

MAX_BYTES = 4 * 10**9
# Read as lines, these would pass their quotes, keys and tags off as text.
STRUCTURED_SUFFIXES = {
    ".csv",
    ".tsv",
    ".json",
    ".jsonl",
    ".ndjson",
    ".ipynb",
    ".html",
    ".htm",
    ".xml",
    ".rtf",
}
SYSTEM_NAMES = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}


def read_corpus(source: CorpusSource) -> Corpus:
    """Read a text file, a folder of them, a list of strings or of `Path`s, or a `datasets.Dataset`.

    A file is one document and each of its lines a text. A string in a list is one text and its own
    document. A dataset needs a `text` column and may have a `document` column. Blank texts are left out.
    """
    if isinstance(source, Corpus):
        corpus = source
    elif isinstance(source, str | os.PathLike):
        corpus = _read_paths([source])
    elif isinstance(source, Mapping | bytes) or hasattr(source, "columns"):
        raise TypeError(f"cannot read a {type(source).__name__} as a corpus; pass the texts that it holds")
    elif hasattr(source, "column_names"):
        corpus = _read_dataset(source)
    else:
        corpus = _read_items(list(source))
    if not corpus:
        named = source if isinstance(source, str | os.PathLike) else "the corpus"
        raise ValueError(f"{named} is empty: it holds no text")
    return corpus


def _read_items(items: list[Any]) -> Corpus:
    if items and all(isinstance(item, os.PathLike) for item in items):
        return _read_paths(items)
    if items and all(isinstance(item, str) and "." in item and os.path.isfile(item) for item in items):  # noqa: PTH113
        raise ValueError(
            f"every string in the list names a file ({items[0]}), but strings are read as texts; "
            "pass `pathlib.Path` objects to read the files"
        )
    return Corpus.from_pairs(_checked((None, item) for item in items))


def _read_dataset(dataset: Any) -> Corpus:
    if "text" not in dataset.column_names:
        raise ValueError(f"the dataset has no 'text' column, only: {', '.join(dataset.column_names)}")
    wanted = [name for name in ("document", "text") if name in dataset.column_names]
    batches = dataset.select_columns(wanted).iter(batch_size=10_000)
    rows = (row for batch in batches for row in zip(batch.get("document", repeat(None)), batch["text"], strict=False))
    return Corpus.from_pairs(_checked(rows))


def _checked(rows: Iterable[tuple[Any, Any]]) -> Iterator[tuple[str, str]]:
    """A text without a document is its own."""
    for index, (document, text) in enumerate(rows):
        if not isinstance(text, str):
            raise TypeError(f"text {index} is {text!r:.60}, not a string")
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise ValueError(f"text {index} is not valid Unicode: {error}") from None
        yield str(index) if document is None else sys.intern(str(document)), text


def _read_paths(paths: list[Any]) -> Corpus:
    roots = as_paths(paths)
    files = [file for root in roots for file in files_under(root)]
    if structured := [file for file in files if file.suffix.lower() in STRUCTURED_SUFFIXES]:
        raise ValueError(f"{structured[0]}: a {structured[0].suffix} file is not plain text; pass its texts as a list")
    n_bytes = sum(file.stat().st_size for file in files)
    if n_bytes > MAX_BYTES:
        raise ValueError(f"{roots[0]} holds {n_bytes:,} bytes, over the limit of {MAX_BYTES:,}; use a sample")
    # Relative names, so that moving a folder changes nothing.
    base = os.path.commonpath([root.absolute() if root.is_dir() else root.absolute().parent for root in roots])
    names = [file.absolute().relative_to(base).as_posix() for file in files]
    return Corpus.from_pairs((name, line) for name, file in zip(names, files, strict=True) for line in read_lines(file))


def as_paths(source: Any) -> list[Path]:
    """One path or several."""
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    if "" in paths or not paths:
        raise FileNotFoundError("the path is empty; name a file or a folder")
    return [Path(path).expanduser() for path in paths]


def files_under(path: Path) -> Iterator[Path]:
    if os.path.isdir(path):  # noqa: PTH112 (pathlib raises on a text too long to be a name)
        for child in sorted(path.iterdir()):
            if not child.name.startswith(".") and child.name.lower() not in SYSTEM_NAMES:
                yield from files_under(child)
    elif not os.path.isfile(path):  # noqa: PTH113
        raise FileNotFoundError(f"{path!s:.300}: no such file or folder; to read a string, put it in a list")
    else:
        yield path


def read_lines(file: Path) -> Iterator[str]:
    problem = f"{file} is not UTF-8 text (another encoding, or a binary file); save it as UTF-8"
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines):
                if not number and "\0" in line.rstrip("\0\n"):  # elsewhere, it is a stray character of web text
                    raise ValueError(problem)
                yield line.removesuffix("\n")
    except UnicodeDecodeError:
        raise ValueError(problem) from None


def read_table(file: Path) -> pd.DataFrame:
    """A CSV or TSV file, compressed or not, with every cell as text and column names like `rt_mean`."""
    options: dict[str, Any] = {"dtype": str, "na_filter": False, "encoding": "utf-8-sig"}
    try:
        # Spreadsheets choose the separator by their locale.
        separator = max(",\t;", key=lambda sep: pd.read_csv(file, sep=sep, nrows=0, **options).shape[1])
        table = pd.read_csv(file, sep=separator, **options)
    except UnicodeDecodeError:
        raise ValueError(f"{file} is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, EOFError) as error:
        raise ValueError(f"{file} cannot be read as a table: {error}") from None
    if not isinstance(table.index, pd.RangeIndex):
        raise ValueError(f"{file} cannot be read as a table: its rows have more cells than its header")
    return table.rename(columns=lambda name: "_".join(name.lower().split())).apply(lambda column: column.str.strip())
