"""Readers of the published benchmarks. Each takes a language's files, and gives a row for each item."""

import json
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tokstudy.text.opening import format_of, read_lines, read_table
from tokstudy.text.pins import fetch, pins
from tokstudy.text.records import json_rows

Rows = Iterator[dict[str, Any]]

# Cause, then effect. The Hungarian and Serbian ones have no published score.
CONNECTIVES = {
    "en": ("because", "therefore"),
    "et": ("sest", "seetõttu"),
    "hu": ("mert", "ezért"),
    "it": ("perché", "quindi"),
    "sr": ("јер", "зато"),
    "th": ("เพราะ", "ดังนั้น"),
    "tr": ("çünkü", "bu yüzden"),
    "vi": ("bởi vì", "vì vậy"),
    "zh": ("因为", "所以"),
}
# By the start of a file's name. The authors' prompts are longer than a small model's context.
CUTE_QUESTIONS = {
    "contains": 'Is "{input1}" in "{input2}"?',
    "orth": 'Which is spelled more like "{input1}", "{input2}" or "{input3}"?',
    "sem": 'Which means more like "{input1}", "{input2}" or "{input3}"?',
    "spell_inverse": 'Join "{input1}":',
    "spell": 'Spell "{input1}":',
    "ins": 'Put "{input1}" after each "{input2}" in "{input3}":',
    "del": 'Take each "{input1}" out of "{input2}":',
    "sub": 'Change "{input1}" to "{input2}" in "{input3}":',
    "swap": 'Swap "{input1}" and "{input2}" in "{input3}":',
}
CUTE_EXAMPLES = 4
_CUTE_WITH_CHOICES = ("contains", "orth", "sem")


def table(files: Sequence[Path], language: str = "") -> Rows:
    """JSON Lines, a JSON list, CSV or TSV."""
    for file in files:
        if format_of(file) in (".json", ".jsonl"):
            yield from json_rows(file)
        else:
            yield from (row for row in read_table(file).to_dict("records") if any(row.values()))


def archive(files: Sequence[Path], language: str) -> Rows:
    with tarfile.open(files[0]) as members:
        for member in sorted(members, key=lambda member: member.name):
            if member.name.endswith(".jsonl") and (lines := members.extractfile(member)):
                yield from map(json.loads, lines)


def zorro(files: Sequence[Path], language: str) -> Rows:
    for lines in (list(read_lines(file)) for file in files):
        yield from ({"bad": bad, "good": good} for bad, good in zip(lines[::2], lines[1::2], strict=True))


def lambada(files: Sequence[Path], language: str) -> Rows:
    for row in table(files):
        passage, _, word = row["text"].rpartition(" ")
        yield {"passage": passage, "word": word}


def sib200(files: Sequence[Path], language: str) -> Rows:
    """Its labels are English words, so a probe is fitted on the training split and scored on the other two."""
    rows = [row | {"fit": file.stem == "train"} for file in files for row in table([file])]
    topics = sorted({row["category"] for row in rows})
    return (row | {"topic": topics.index(row["category"])} for row in rows)


def parsinlu(files: Sequence[Path], language: str) -> Rows:
    for row in table(files):
        if row["label"] != "-":
            yield row | {"answer": "ecn".index(row["label"]), "sent1": row["sent1"].rstrip(".")}


def copa(files: Sequence[Path], language: str) -> Rows:
    rows = list(table(files))
    # XCOPA's `question` is wrong in Thai, Turkish and Italian. Its Estonian rows are parallel, and right.
    asked = table(fetch(pins(group="copa", language="et"))) if files[0].stem.endswith(f".{language}") else rows
    for row, asking in zip(rows, asked, strict=True):
        yield {
            "premise": row["premise"].strip().rstrip(".。"),
            "connective": CONNECTIVES[language][asking["question"] == "effect"],
            "label": int(row["label"]) - (language == "hu"),
        } | {name: row[name][0].lower() + row[name][1:] for name in ("choice1", "choice2")}


def piqa(files: Sequence[Path], language: str) -> Rows:
    labels, questions = sorted(files)
    return (row | {"label": label} for row, label in zip(table([questions]), read_lines(labels), strict=True))


def bmlama(files: Sequence[Path], language: str) -> Rows:
    for row in table(files):
        if len(candidates := row["candidate_ans"].split(", ")) > 1:
            sentences = [row["prompt"].replace("<mask>", candidate) for candidate in candidates]
            yield {"sentences": sentences, "answer": len(sentences) - 1}


def xquad(files: Sequence[Path], language: str) -> Rows:
    """Small models cannot write an answer, so they choose among the answers to the paragraph's questions."""
    for paragraph in (part for article in json.loads(files[0].read_bytes())["data"] for part in article["paragraphs"]):
        given = [question["answers"][0]["text"] for question in paragraph["qas"]]
        shared = {"paragraph": paragraph["context"].replace("\ufeff", ""), "answers": sorted(set(given))}
        for question, answer in zip(paragraph["qas"], given, strict=True):
            if len(set(given)) > 1:
                yield shared | {"question": question["question"], "answer": shared["answers"].index(answer)}


def cute_choice(files: Sequence[Path], language: str) -> Rows:
    for row in _cute([file for file in files if file.stem.startswith(_CUTE_WITH_CHOICES)]):
        options = [row["input2"], row["input3"]] if "input3" in row else ["Yes", "No"]
        yield row | {"options": options, "answer": options.index(row["label"])}


def cute_edit(files: Sequence[Path], language: str) -> Rows:
    return _cute([file for file in files if not file.stem.startswith(_CUTE_WITH_CHOICES)])


def _cute(files: Sequence[Path]) -> Rows:
    """The last rows of each file are the worked examples for the others."""
    for file in files:
        question = next(text for start, text in CUTE_QUESTIONS.items() if file.stem.startswith(start))
        rows = list(table([file]))
        examples = "".join(f"{question.format(**row)} {row['label']}\n" for row in rows[-CUTE_EXAMPLES:])
        yield from (
            row | {"prompt": examples + question.format(**row)} for row in rows[:-CUTE_EXAMPLES] if row["label"]
        )


READERS = {
    reader.__name__: reader
    for reader in (table, archive, zorro, lambada, sib200, parsinlu, copa, piqa, bmlama, xquad, cute_choice, cute_edit)
}
