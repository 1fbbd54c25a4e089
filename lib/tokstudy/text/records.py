"""The texts of a table: CSV, TSV, JSON, JSON Lines, Parquet or a dataset. What is not plain is asked, not guessed."""

import csv
import io
import json
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from tokstudy.text.opening import File, format_of, open_bytes, raw_lines, read_lines

Record = tuple[Any, Any]
"""A row's document, or None, and its text."""

TEXT_NAMES = ("content", "contents", "body", "sentence", "paragraph", "article", "texts")
MAX_JSON_OBJECT_BYTES = 300_000_000
_ROWS_TO_LOOK_AT = 200
_ROWS_ABOVE_A_HEADER = 10
_NAME = re.compile(r"[^\W\d][\w-]{0,24}( [\w-]{1,12})?")
_NUMBER = re.compile(r"[-+\d.,:/ eE%]*")


def text_column(origin: object, names: Sequence[str], holding_text: Sequence[str], wanted: str | None) -> str:
    """The column asked for; or else `text`, the only one with a name like it, or the only one that holds text."""
    found = _named(names, wanted) or ([] if wanted else holding_text)
    if len(found) == 1:
        return found[0]
    problem = f"has no single column {wanted!r}" if wanted else "has no column that is plainly its text"
    listed = ", ".join(f"{name!r:.40}" for name in names[:30])
    raise ValueError(f"{origin} {problem}. Its columns are {listed}; name one with COLUMN= (`column=` in Python)")


def _named(names: Sequence[str], wanted: str | None) -> list[str]:
    if wanted in names:
        return [name for name in names if name == wanted]
    for accepted in [[wanted.strip().casefold()]] if wanted else [["text"], TEXT_NAMES]:
        if found := [name for name in names if name.strip().casefold() in accepted]:
            return found
    return []


def from_rows(origin: object, rows: Iterable[Any], wanted: str | None) -> Iterator[Record]:
    """Rows that are mappings, or else strings."""
    rows = iter(rows)
    first = list(islice(rows, _ROWS_TO_LOOK_AT))
    mappings = [row for row in first if isinstance(row, Mapping)]
    if not mappings:
        yield from ((None, row) for row in chain(first, rows))
        return
    names = list(dict.fromkeys(name for row in mappings for name in row))
    holding_text = [name for name in names if any(isinstance(row.get(name), str | list | dict) for row in mappings)]
    column, [document, *_] = text_column(origin, names, holding_text, wanted), [*_named(names, "document"), None]
    for number, row in enumerate(chain(first, rows), 1):
        if not isinstance(row, Mapping) or column not in row:
            raise ValueError(f"{origin}, row {number} has no {column!r}, which other rows have")
        yield row.get(document) if document != column else None, row[column]


def from_parquet(file: File, wanted: str | None) -> Iterator[Record]:
    from pyarrow import parquet

    with open_bytes(file) as stream:
        table = parquet.ParquetFile(stream if stream.seekable() else io.BytesIO(stream.read()))
        names = table.schema_arrow.names
        holding_text = [field.name for field in table.schema_arrow if "string" in str(field.type)]
        column = text_column(file, names, holding_text, wanted)
        for batch in table.iter_batches(256, columns=list({column, *_named(names, "document")})):
            yield from from_rows(file, batch.to_pylist(), column)


def from_json(file: File, wanted: str | None) -> Iterator[Record]:
    return from_rows(file, json_rows(file, wanted), wanted)


def json_rows(file: File, wanted: str | None = None) -> Iterator[Any]:
    """A list; a value on each line, whatever the suffix; or one object that holds a list of rows, or columns."""
    head = list(islice(filter(str.strip, read_lines(file, longest=2**24)), 2))
    if head and head[0].lstrip().startswith("["):
        yield from _json_list(file)
    elif not head or format_of(file) != ".json" or (len(head) == 2 and _is_json(head[0])):
        for number, line in enumerate(read_lines(file), 1):
            if line.strip():
                yield _parsed(line, f"{file}, line {number}")
    else:
        with open_bytes(file) as stream:
            if len(content := stream.read(MAX_JSON_OBJECT_BYTES + 1)) > MAX_JSON_OBJECT_BYTES:
                raise ValueError(f"{file} is one object of over {MAX_JSON_OBJECT_BYTES:,} bytes; save it as JSON Lines")
            yield from _rows_in(file, _parsed(content.decode("utf-8-sig"), file), wanted)


def _parsed(text: str, origin: object) -> Any:
    try:
        return json.loads(text)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"{origin} is not valid JSON: {error}") from None


def _is_json(line: str) -> bool:
    try:
        _parsed(line, "")
    except ValueError:
        return False
    return True


def _json_list(file: File) -> Iterator[Any]:
    import ijson

    with open_bytes(file) as stream:
        stream.read(len(BOM_UTF8) * stream.peek(3).startswith(BOM_UTF8))  # type: ignore[attr-defined]
        try:
            yield from ijson.items(stream, "item", multiple_values=True)
        except ijson.JSONError as error:
            raise ValueError(f"{file} is not valid JSON in UTF-8: {str(error).splitlines()[0]:.80}") from None


def _rows_in(file: File, content: Any, wanted: str | None) -> Iterable[Any]:
    if not isinstance(content, dict):
        return [content]
    lists = {name: value for name, value in content.items() if isinstance(value, list)}
    tables = [name for name, rows in lists.items() if rows and all(isinstance(row, dict) for row in rows)]
    if len(tables) == 1 and not _named(list(content), wanted):
        return lists[tables[0]]
    holding_text = [name for name, value in content.items() if isinstance(value, str | list | dict)]
    held = content[text_column(file, list(content), holding_text, wanted)]
    return held if isinstance(held, list) else held.values() if isinstance(held, dict) else [held]


def from_delimited(file: File, wanted: str | None) -> Iterator[Record]:
    """CSV or TSV. Empty rows and a title above the header are passed over, and every cell is text."""
    csv.field_size_limit(2**31 - 1)
    dialect = _dialect(file)
    rows = _delimited_rows(file, dialect)
    first = list(islice(rows, _ROWS_TO_LOOK_AT))
    if not first:
        return
    place = _header_place([cells for _, cells in first], wanted)
    header, body = first[place][1], [cells for _, cells in first[place + 1 :]]
    holding_text = [
        name for at, name in enumerate(header) if not all(_NUMBER.fullmatch("".join(row[at : at + 1])) for row in body)
    ]
    # Without a known name, the first row might be data, or a title above the real header.
    is_header = all(_NAME.fullmatch(name.strip()) for name in header if name.strip())
    is_header &= not (body and all(_NAME.fullmatch(cell) for cell in body[0] if cell))
    column = header.index(text_column(file, header, holding_text if is_header else [], wanted))
    documents = [at for at in map(header.index, _named(header, "document")) if at != column]
    for line, cells in chain(first[place + 1 :], rows):
        if len(cells) <= column or any(cells[len(header) :]):
            raise ValueError(
                f"{file}, line {line} has {len(cells)} cells, but the header has {len(header)}; "
                f"a text that holds {dialect['delimiter']!r} or a line break must be in quotes"
            )
        yield cells[documents[0]] or None if documents and documents[0] < len(cells) else None, cells[column]


def _delimited_rows(file: File, dialect: dict[str, Any]) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(raw_lines(file), strict=True, **dialect)
    try:
        yield from ((reader.line_num, cells) for cells in reader if "".join(cells).strip())
    except csv.Error as error:
        raise ValueError(f"{file}, line {reader.line_num}: its quotes do not pair up ({error})") from None


def _header_place(rows: list[list[str]], wanted: str | None) -> int:
    """The last row that names the text column, of those with no more than titles above them."""
    n_titles = next((at for at, row in enumerate(rows) if sum(map(bool, row)) > 1), None)
    candidates = rows[: min(_ROWS_ABOVE_A_HEADER, len(rows) if n_titles is None else n_titles + 1)]
    named = [at for at, row in enumerate(candidates) if _named(row, wanted)]
    if named:
        return named[0] if n_titles not in named else n_titles
    return n_titles if n_titles is not None and n_titles < _ROWS_ABOVE_A_HEADER else 0


def _dialect(file: File) -> dict[str, Any]:
    """Spreadsheets choose the separator by their locale: it is the one that gives the most rows the same width."""
    lines = list(islice(raw_lines(file), 10 * _ROWS_TO_LOOK_AT))

    def options(separator: str) -> dict[str, Any]:
        """A table that is typed by hand often has a space after every separator, in its header too."""
        rests = [line.partition(separator)[2] for line in lines if separator in line]
        is_spaced = bool(rests) and all(rest[:1] in " \n" for rest in rests) and separator in lines[0]
        return {"delimiter": separator, "skipinitialspace": is_spaced}

    def fit(separator: str) -> tuple[bool, int]:
        rows = [cells for cells in csv.reader(lines, **options(separator)) if "".join(cells).strip()][:_ROWS_TO_LOOK_AT]
        [(width, n_rows)] = Counter(map(len, rows)).most_common(1) or [(0, 0)]
        has_header = any(
            len(row) == width and all(len(cell) < 80 for cell in row) for row in rows[:_ROWS_ABOVE_A_HEADER]
        )
        is_alone = any(len(row) == 1 and _named(row, None) for row in rows[:_ROWS_ABOVE_A_HEADER])
        return width > 1 and has_header and not is_alone and n_rows > 0.6 * len(rows), n_rows

    separator = "\t" if format_of(file) == ".tsv" else max(",;\t", key=fit)
    quoted = options(separator)
    if separator != "\t":
        return quoted
    # Tab-separated files are often written with no quoting at all, and their quotes are then text.
    plain = quoted | {"quoting": csv.QUOTE_NONE}
    try:
        n_quoted = sum(1 for _ in _delimited_rows(file, quoted))
    except ValueError:
        return plain
    widths = Counter(len(cells) for _, cells in _delimited_rows(file, plain))
    if widths.total() > n_quoted and min(widths) == max(widths) > 1:
        raise ValueError(
            f"{file} has {n_quoted:,} rows if its quotes enclose cells, and {widths.total():,} if they are text; "
            "save it as JSON Lines, which leaves no doubt"
        )
    return quoted


READERS = {
    ".csv": from_delimited,
    ".tsv": from_delimited,
    ".json": from_json,
    ".jsonl": from_json,
    ".ndjson": from_json,
    ".parquet": from_parquet,
}
