"""Tables as people save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import datasets
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokstudy import read_corpus
from tokstudy.text.sampling import read_sample

TEXTS = ["NA", "One, two; three.", 'She said "no"\tand left.', "two\nlines", "007", " =1+1 雪", "null"]
FRAME = pd.DataFrame({"id": range(len(TEXTS)), "title": "A title", "text": TEXTS})
ROWS = FRAME.to_dict("records")


def read(folder, name, content, **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_corpus(folder / name, **options))


def zipped(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(f"inside/{name}", content)
        archive.writestr(f"__MACOSX/._{name}", b"\0\0")
    return buffer.getvalue()


SAVED = {
    "clean.csv": FRAME.to_csv(index=False),
    "indexed.csv": FRAME.to_csv(),
    "excel.CSV": "\ufeff"
    + FRAME.rename(columns=" {} ".format).rename(columns=str.upper).to_csv(index=False, sep=";").replace("\n", "\r\n"),
    "titled.csv": "Our texts, 2026\n".replace(",", "") + "\n" + FRAME.to_csv(index=False) + ",,\n\n",
    "padded_title.csv": "Text;;\n;;\n" + FRAME.to_csv(index=False, sep=";"),
    "hinted.csv": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "alone.csv": FRAME[["text"]].to_csv(index=False),
    "alone_semicolon.csv": "My export\n" + FRAME[["text"]].to_csv(index=False, sep=";"),
    "tabs.csv": FRAME.to_csv(index=False, sep="\t"),
    "quoted.tsv": FRAME.to_csv(index=False, sep="\t"),
    "all_quoted.csv": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "content.csv": FRAME.rename(columns={"text": "Content"}).to_csv(index=False),
    "lines.jsonl": "\ufeff" + FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n\r\n"),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "list.json": "\ufeff" + json.dumps([*ROWS, {"text": None}], indent=1),
    "strings.json": json.dumps(TEXTS),
    "wrapped.json": json.dumps({"version": "1", "data": ROWS}, indent=1),
    "columns.json": FRAME.to_json(),
    "only_text.jsonl": FRAME[["id", "text"]].rename(columns={"text": "review"}).to_json(orient="records", lines=True),
    "table.parquet": FRAME.to_parquet(),
}
PACKERS = {
    "": bytes,
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".XZ": lzma.compress,
    ".zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    ".zip": None,
}


@pytest.mark.parametrize("packing", PACKERS)
@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_texts(tmp_path, name, packing):
    content = SAVED[name] if isinstance(SAVED[name], bytes) else SAVED[name].encode()
    assert (
        read(tmp_path, name + packing, PACKERS[packing](content) if PACKERS[packing] else zipped(name, content))
        == TEXTS
    )


@given(
    st.lists(st.text('ab ,;\t"\n', min_size=1).filter(str.strip), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_any_cells_come_back_or_are_refused(tmp_path_factory, texts, separator, with_id):
    content = pd.DataFrame({"text": texts}).to_csv(index=with_id, sep=separator)
    try:
        assert read(tmp_path_factory.mktemp("any"), "any.csv", content) == texts
    except ValueError as error:
        assert "if its quotes enclose cells" in str(error)


def test_quotes_are_text_in_an_unquoted_tsv(tmp_path):
    texts = ['"Stop," he said.', '"It opens here', "Fine."]
    assert (
        read(tmp_path, "plain.tsv", "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))) == texts
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (
            "two.csv",
            "question,answer\nWhy is it?,It just is.\n",
            "columns are 'question', 'answer'; name one with COLUMN=",
        ),
        ("twice.csv", "text,Text\na,b\n", "COLUMN="),
        ("headless.csv", "The river froze last night.\nWe walked across it.\n", "COLUMN="),
        ("unquoted.csv", "id,text\n1,a\n2,b, c\n3,d\n4,e\n", "line 3 has 3 cells"),
        ("broken.csv", "id,text\n1,a\nrest of it\n3,d\n4,e\n", "line 3 has 1 cells"),
        ("open.csv", 'id,text\n1,"a\n2,b\n', "quotes do not pair up"),
        ("either.tsv", 'id\ttext\n1\t"Opens\n2\tcloses"\n', "2 rows if its quotes enclose cells, and 3"),
        ("latin.csv", "text\ncafé".encode("cp1252"), "not UTF-8"),
        ("wide.csv", "text\ncafé".encode("utf-16"), "not UTF-8"),
        ("latin.json", '["café"]'.encode("cp1252"), "UTF-8"),
        ("cut.jsonl", '{"text": "a"}\n{"text": "b', "line 2 is not valid JSON"),
        ("cut.json", '[{"text": "a"}, {"text": "b', "not valid JSON"),
        ("mixed.jsonl", '{"text": "a"}\n{"body": "b"}', "row 2 has no 'text'"),
        ("number.jsonl", '{"text": "a"}\n{"text": 5}', "row 2 is 5, not a string"),
        ("half.jsonl", '{"text": "\\ud83d"}', "row 1 is not valid Unicode"),
        ("chat.jsonl", '{"id": "a", "messages": [{"content": "b"}]}', "COLUMN="),
        ("cut.txt.gz", gzip.compress(b"text" * 99)[:-9], "damaged"),
        ("fake.parquet", "text\nhello", "damaged"),
        ("fake.zip", "text", "damaged"),
        ("all.tar.gz", gzip.compress(b""), "unpack it"),
        ("header.csv", "id,text\n", "empty"),
    ],
)
def test_what_is_not_plain_names_the_file_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        read(tmp_path, name, content)


def test_a_space_after_every_separator(tmp_path):
    assert read(tmp_path, "typed.csv", 'id, text\n1, "One, two"\n2, NA\n') == ["One, two", "NA"]


def test_a_named_column_and_documents(tmp_path):
    content = "A title\nDocument,question,answer\nx,Why?,So.\nx,How?,Thus.\n"
    assert read(tmp_path, "a.csv", content, column="Answer") == ["So.", "Thus."]
    assert read_corpus(tmp_path, column="question").documents == ("x", "x")
    with pytest.raises(ValueError, match="no single column 'reply'"):
        read_corpus(tmp_path, column="reply")


def test_datasets_in_memory_and_on_disk(tmp_path):
    dataset = datasets.Dataset.from_pandas(FRAME)
    (both := datasets.DatasetDict({"train": dataset, "test": dataset})).save_to_disk(tmp_path)
    for source in (FRAME, dataset, dataset.with_format("numpy"), dataset.to_iterable_dataset()):
        assert list(read_corpus(source)) == TEXTS
    assert list(read_corpus(both)) == list(read_corpus(tmp_path)) == 2 * TEXTS
    assert read_corpus(both).n_documents == read_corpus(tmp_path).n_documents == 2 * len(TEXTS)


def test_a_sample_is_drawn_from_all_documents(tmp_path):
    for number in range(20):
        (tmp_path / f"{number:02}.txt").write_text(
            f"word{number:02} " * 30_000 if number % 2 else f"line{number:02}.\n" * 30_000
        )
    sample = read_sample(tmp_path, 1_000_000)
    shares = pd.Series(sample.corpus.text_bytes).groupby(list(sample.corpus.documents)).sum() / sample.corpus.n_bytes
    assert (sample.n_source_bytes, sample.n_source_documents, sample.is_whole) == (20 * 210_000, 20, False)
    assert sample.corpus.n_bytes == pytest.approx(1_000_000, rel=0.1)
    assert (len(shares), shares.min() > 0.02, shares.max() < 0.08) == (20, True, True)
    whole = read_sample(tmp_path / "01.txt", 10**6)
    assert (whole.is_whole, "".join(whole.corpus)) == (True, "word01 " * 30_000)
