"""`build_lexicon`, against SampoNLP's package on its authors' lists."""

import io
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import samponlp

from bench.report import Line, timed
from tokstudy import build_lexicon
from tokstudy.text.pins import fetch, pins

NAMES = {"hu": "hungarian", "fi": "finnish"}


def _by_samponlp(file: Path, language: str) -> dict[str, float]:
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        cleaner = samponlp.MorphemeCleaner(NAMES[language], max_iterations=100, convergence_threshold=1e-7)
        return cleaner.process(str(file), folder).final_scores


def lines() -> Iterator[Line]:
    for language in NAMES:
        [file] = fetch(pins(group="candidates", language=language))
        scores, seconds = timed(partial(_by_samponlp, file, language), repeats=1)
        table, our_seconds = timed(partial(build_lexicon, file, language, definitions="published"))
        if dict(zip(table["candidate"], table["score"], strict=True)) != scores:
            raise SystemExit(f"the {language} scores differ from samponlp's")
        yield Line("`build_lexicon`, as published", "`samponlp`", seconds, our_seconds, f"{language}; the same scores")
        yield Line(
            "`build_lexicon`, default",
            "`samponlp`",
            seconds,
            timed(partial(build_lexicon, file, language))[1],
            language,
        )
