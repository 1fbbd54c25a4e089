"""Every public function on a small and a tenfold text, and the time to start: `python -m bench.interface`."""

import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import tokstudy
from bench.report import timed
from tokstudy.core.files import write_folder
from tokstudy.forecasting.predicting import shipped
from tokstudy.models.hardware import choose_hardware
from tokstudy.models.tokenizing import to_stream
from tokstudy.models.training import Training
from tokstudy.text.sources import SOURCES
from tokstudy.text.units import word_counts

SOURCE, N_BYTES = "novels-it", (300_000, 3_000_000)  # nothing was tuned on Italian
STARTS = {
    "`import tokstudy`": ["-c", "import tokstudy"],
    "its first use": ["-c", "from tokstudy import measure"],
    "`tokstudy --help`": ["-m", "tokstudy", "--help"],
}


def calls(text: tokstudy.Corpus, folder: Path) -> dict[str, Callable[[], object]]:
    (file := folder / "text.txt").write_text("\n".join(text), encoding="utf-8")
    [bpe] = tokstudy.train_tokenizers(text, "bpe", [4096]).values()
    recipe = shipped().recipe.model_copy(update={"steps": 20})
    training = Training(to_stream(bpe, text[:500]), recipe, choose_hardware("cpu"), 0).advance()
    write_folder(folder / "model", {**training.files(), **bpe.files()})
    named, words = {"bpe": bpe}, list(word_counts(text))
    table, lexicon = tokstudy.measure(named, text[:100]), tokstudy.build_lexicon(words)
    halves = {"a": text[: len(text) // 2], "b": text[-(len(text) // 2) :]}
    return {
        "`read_corpus`": lambda: tokstudy.read_corpus(file),
        "`load_tokenizer`": lambda: tokstudy.load_tokenizer(folder / "model"),
        **{
            f"`train_tokenizers`, {name}": lambda name=name: tokstudy.train_tokenizers(text, name, [4096])
            for name in ("bpe", "wordpiece", "unigram", "morph")
        },
        "`extend_tokenizer`": lambda: tokstudy.extend_tokenizer(bpe, text, 1000),
        "`measure`": lambda: tokstudy.measure(named, text),
        "`measure`, as published": lambda: tokstudy.measure(named, text, definitions="published"),
        "`measure_groups`": lambda: tokstudy.measure_groups(named, halves),
        "`compare_languages`": lambda: tokstudy.compare_languages(named, halves),
        "`u_terms`": lambda: tokstudy.u_terms(words, text),
        "`forecast`": lambda: tokstudy.forecast(named, text),
        "`build_lexicon`": lambda: tokstudy.build_lexicon(words),
        "`score_lexicon`": lambda: tokstudy.score_lexicon(named, lexicon, words),
        "`score_models`, a `wide` model": lambda: tokstudy.score_models(
            {"m": folder / "model"}, text, language="it", tasks=[]
        ),
        "`check_tokenizer`": lambda: tokstudy.check_tokenizer(bpe),
        "`show_tokens`": lambda: tokstudy.show_tokens(named, " ".join(text)[: text.n_bytes // 150]),
        "`rank`": lambda: tokstudy.rank(table, "fertility"),
        "`to_latex`": lambda: tokstudy.to_latex(table),
        "`update_leaderboard`": lambda: tokstudy.update_leaderboard(folder / "board.md", table, "text"),
        "`lorenz_curve`": lambda: tokstudy.lorenz_curve([1, 2]),
    }


def main() -> None:
    warnings.simplefilter("ignore")
    corpus, seconds = SOURCES[SOURCE].read(), dict[str, list[float]]()
    for n_bytes in N_BYTES:
        with TemporaryDirectory() as folder:
            for name, call in calls(corpus.sample(n_bytes), Path(folder)).items():
                # The small text is run twice, which leaves compilation out.
                seconds.setdefault(name, []).append(timed(call, repeats=1 + (n_bytes == N_BYTES[0]))[1])
    print(f"| CPU seconds | {' | '.join(f'{n / 1e6:g} MB' for n in N_BYTES)} |\n|---|--:|--:|")
    for name, (small, large) in seconds.items():
        print(f"| {name} | {small:.2f} | {large:.2f} |")
    for name, arguments in STARTS.items():
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        print(f"{name}: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main()
