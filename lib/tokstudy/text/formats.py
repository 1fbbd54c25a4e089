"""A reader for each format among the pinned sources. Each yields (document, its lines joined by line breaks)."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd

from tokstudy.text.serbian import without_look_alikes

Documents = Iterator[tuple[str, str]]

_TEI = "{http://www.tei-c.org/ns/1.0}"
_GAZETTE_NOTE = re.compile(r"[\W\d]*Службени (гласник|лист)\b.{0,80}\d/\d.{0,80}")
_WIKI_ARTICLE = re.compile(r'^<doc [^\n]*?title="([^\n]*)">\n[^\n]*\n(.*?)^</doc>', re.DOTALL | re.MULTILINE)
_WIKI_NAMESPACES = ("MediaWiki:", "Vikipedi:", "Dosya:", "Yardım:")
_WIKI_REMAINS = re.compile(r" ?\([\s,;]*\)| ?\b(?:formula|codice)_\d+|</?[a-z]+(?: [^<>]*)?/?>")
_EXCERPT_GAP = re.compile(r"\S*\n\.{10}\n\S*")
_SPACE_AT_PUNCTUATION = re.compile(r" (?=[.,;:!?)\]](?:\s|$))|(?<=[(\[]) ")


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig")


def _table(file: Path, separator: str = ",") -> pd.DataFrame:
    return pd.read_csv(file, sep=separator, dtype=str, na_filter=False, encoding="utf-8-sig")


def _as_written(tokenized: str) -> str:
    return re.sub(r'" ([^"\n]*) "', r'"\1"', _SPACE_AT_PUNCTUATION.sub("", tokenized))


def plain_lines(file: Path) -> Documents:
    yield file.stem, _text(file)


def serbian_law(file: Path) -> Documents:
    """Named by its title, so that two versions of a law are one document. Table cells and gazette notes go."""
    law = json.loads(_text(file))
    paragraphs = (p for provision in law["provisions"] for p in re.split(r"\n\s*\n", provision["content"]))
    lines = (without_look_alikes(paragraph.replace("\n", " ")) for paragraph in paragraphs)
    kept = [line for line in lines if any(map(str.isalpha, line)) and not _GAZETTE_NOTE.fullmatch(line)]
    yield without_look_alikes(" ".join(law["title"].split())).casefold(), "\n".join(kept)


def estonian_act(file: Path) -> Documents:
    body = re.sub(r"\A---\n.*?\n---\n", "", _text(file), flags=re.DOTALL)
    lines = [line for line in body.split("\n") if not line.startswith(("#", "|"))]
    yield file.stem, re.sub(r"</?su[pb]>|\*", "", "\n".join(lines))


def tei_novel(file: Path) -> Documents:
    def outermost(element: ElementTree.Element) -> Iterator[str]:
        if element.tag in (f"{_TEI}p", f"{_TEI}l"):
            yield "".join(element.itertext()).replace("\n", " ")
        else:
            for child in element:
                yield from outermost(child)

    bodies = ElementTree.parse(file).iterfind(f"{_TEI}text/{_TEI}body")
    yield file.stem, "\n".join(line for body in bodies for line in outermost(body))


def web_pages(file: Path) -> Documents:
    """A blank line ends a page. A line with U+FFFD was decoded wrongly at some time, and goes."""
    for number, page in enumerate(re.split(r"\n\s*\n", _text(file))):
        yield str(number), "\n".join(line for line in page.split("\n") if "\ufffd" not in line)


def web_excerpts(file: Path) -> Documents:
    """A long page is two excerpts; the half words on either side of their gap go."""
    for number, page in enumerate(_table(file, "\t")["text_show"]):
        yield f"{file.stem}/{number}", _EXCERPT_GAP.sub("\n", page.replace("\r\n", "\n"))


def sorted_sentences(file: Path) -> Documents:
    """Shuffled, or a block held out would be one letter of the alphabet."""
    lines = _text(file).split("\n")
    random.Random(0).shuffle(lines)
    yield file.stem, "\n".join(lines)


def wiki_articles(file: Path) -> Documents:
    """WikiExtractor's output, without titles, pages that are no articles, or what templates left behind."""
    for title, text in _WIKI_ARTICLE.findall(_text(file)):
        if not title.startswith(_WIKI_NAMESPACES):
            yield title, _WIKI_REMAINS.sub("", text)


def wiki_article(file: Path) -> Documents:
    """One article, without its headings and other short lines."""
    lines = [line for line in _text(file).split("\n") if len(line.strip()) >= 20]
    yield file.stem, _WIKI_REMAINS.sub("", "\n".join(lines))


def squad_contexts(file: Path) -> Documents:
    for number, article in enumerate(json.loads(_text(file))["data"]):
        paragraphs = article["paragraphs"]
        contexts = [
            paragraph["context"] for paragraph in (paragraphs if isinstance(paragraphs, list) else [paragraphs])
        ]
        yield article.get("title") or f"{file.stem}/{number}", "\n".join(contexts)


def childes_transcripts(file: Path) -> Documents:
    """Utterances get their final punctuation; those with untranscribed speech go."""
    table = _table(file).astype({"utterance_order": int}).sort_values("utterance_order", kind="stable")
    table = table[table["gloss"].str.strip().ne("") & ~table["gloss"].str.contains(r"\b(?:xxx|yyy|www)\b")]
    endings = table["type"].str.contains("question").map({True: "?", False: "."})
    for transcript, lines in (table["gloss"].str.replace("[_+]", " ", regex=True) + endings).groupby(
        table["transcript_id"]
    ):
        yield str(transcript), "\n".join(lines)


def finnish_answers(file: Path) -> Documents:
    yield file.name, _as_written("\n".join(_table(file)["sentence"]))


def conll_sentences(file: Path) -> Documents:
    blocks = re.split(r"\n\s*\n", _text(file).strip())
    sentences = [" ".join(line.split("\t")[0] for line in block.split("\n")) for block in blocks]
    yield file.stem, _as_written("\n".join(sentences))


def thai_release(file: Path) -> Documents:
    lines = _text(file).split("\n")
    yield file.stem, "\n".join(line for line in lines if line.strip("* ") and not re.match(r"\s*ที่มา : http", line))
