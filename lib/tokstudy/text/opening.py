"""Finding a user's files and opening them, compressed or not, with errors that name the file."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import pandas as pd
import pyarrow as pa

File = Path | zipfile.Path

SYSTEM_NAMES = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
# Read as lines, these would pass their tags and headers off as text.
UNREAD_FORMATS = {".ipynb", ".html", ".htm", ".xml", ".rtf", ".pdf", ".doc", ".docx", ".odt", ".xls", ".xlsx", ".ods"}
_DECOMPRESSORS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda raw: io.BufferedReader(pa.input_stream(raw, compression="zstd")),
}


def as_paths(source: Any) -> list[Path]:
    """One path or several."""
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    if "" in paths or not paths:
        raise FileNotFoundError("the path is empty; name a file or a folder")
    return [Path(path).expanduser() for path in paths]


def is_shown(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in SYSTEM_NAMES


def files_under(path: Path) -> Iterator[Path]:
    if os.path.isdir(path):  # noqa: PTH112 (pathlib raises on a text too long to be a name)
        for child in sorted(path.iterdir()):
            if is_shown(child.name):
                yield from files_under(child)
    elif not os.path.isfile(path):  # noqa: PTH113
        raise FileNotFoundError(f"{path!s:.300}: no such file or folder; to read a string, put it in a list")
    else:
        yield path


def members(file: Path) -> Iterator[File]:
    """The files in a zip archive; any other file itself."""
    if file.suffix.lower() != ".zip":
        yield file
        return
    with _blaming(file), zipfile.ZipFile(file) as archive:
        for name in sorted(archive.namelist()):
            if not name.endswith("/") and all(map(is_shown, name.split("/"))):
                if archive.getinfo(name).flag_bits & 1:
                    raise ValueError(f"{file} needs a password; unpack it first")
                yield zipfile.Path(archive, name)


def format_of(file: File) -> str:
    """The suffix, in lower case and without that of any compression."""
    name = PurePath(file.name.lower())
    return name.with_suffix("").suffix if name.suffix in _DECOMPRESSORS else name.suffix


@contextmanager
def _blaming(file: File) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise _not_text(file) from None
    except (FileNotFoundError, PermissionError):
        raise
    except (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, pa.ArrowException) as error:
        raise ValueError(f"{file} is damaged, or not what its name says: {error}") from None


def _not_text(file: File) -> ValueError:
    return ValueError(f"{file} is not UTF-8 text (another encoding, or a binary file); save it as UTF-8")


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes]]:
    decompressed = _DECOMPRESSORS.get(PurePath(file.name).suffix.lower(), lambda raw: raw)
    with _blaming(file), file.open("rb") as raw, decompressed(raw) as stream:
        yield stream


def raw_lines(file: File, longest: int = -1) -> Iterator[str]:
    """With their line ends, which become line feeds. A line of over `longest` characters comes in pieces."""
    with open_bytes(file) as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
        first = text.readline(longest)
        if "\0" in first.rstrip("\0\n"):  # elsewhere, it is a stray character of web text
            raise _not_text(file)
        if first:
            yield first
        yield from text if longest < 0 else iter(lambda: text.readline(longest), "")


def read_lines(file: File, longest: int = -1) -> Iterator[str]:
    return (line.removesuffix("\n") for line in raw_lines(file, longest))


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
