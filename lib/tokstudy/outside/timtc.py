"""Schmidt et al., "Tokenization Is More Than Compression" (2024): 54 tokenizers, each with a 350M English model."""

from pathlib import Path

import numpy as np
import pandas as pd

from tokstudy.core.tables import read_csv
from tokstudy.metrics.distribution import entropy
from tokstudy.text.pins import fetch, pins
from tokstudy.tokenizers.loading import load_tokenizer
from tokstudy.tokenizers.protocol import Tokenizer
from tokstudy.tokenizers.segmenters import SegmentingTokenizer

PARAMETERS = 350_000_000
AVERAGE_CHANCE = 0.32
# Family, choices and items. The paper gives no counts; these are lm-evaluation-harness's, and fit the scores' steps.
TASKS = {
    "arc_easy": ("knowledge", 4, 2376),
    "copa": ("reasoning", 2, 100),
    "marketing": ("knowledge", 4, 234),
    "mathqa": ("reasoning", 5, 2985),
    "piqa": ("reasoning", 2, 1838),
    "qa4mre": ("nlu", 5, 284),
    "race": ("nlu", 4, 1045),
    "sciq": ("knowledge", 4, 1000),
    "sociology": ("knowledge", 4, 201),
    "wsc273": ("reasoning", 2, 273),
}


def described() -> pd.DataFrame:
    """The paper's Tables 4 to 9, by tokenizer. `variant` is its rank there, and so no fair predictor."""
    table = read_csv(Path(__file__).with_name("timtc_scores.csv"))
    names = pd.Index([Path(file).stem for file in table["vocabulary_file"]], name="tokenizer")
    return table.set_axis(names).assign(tokenizer_family=names.str.rpartition("_").get_level_values(0))


def tokenizer(name: str) -> Tokenizer:
    row = described().loc[name]
    [file] = fetch(pins(group="timtc_vocabulary", path=row["vocabulary_file"]))
    if file.suffix == ".json":
        return load_tokenizer(file)
    return SegmentingTokenizer(name, file.read_text(), row["segmentation"].lower())


def released_metrics() -> pd.DataFrame:
    """From the authors' token counts on MiniPile."""
    rows = {}
    for name, size in described()["size"].items():
        [file] = fetch(pins(group="timtc_counts", path=f"tokencounts/{name}_token_counts.tsv"))
        counts = np.array([int(line.rpartition(b"\t")[2]) for line in file.read_bytes().splitlines()])
        rows[name] = {
            "minipile_tokens": counts.sum(),
            "minipile_renyi_efficiency": entropy(counts, 2.5) / np.log2(size),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("tokenizer")


def scores() -> pd.DataFrame:
    """The 5-shot accuracies as rows of the table `scores`, with binomial errors. Each model was trained once."""
    accuracies, rows = described()[[*TASKS, "average"]] / 100, {}
    for task, (family, n_choices, n_items) in TASKS.items():
        stderr = np.sqrt(accuracies[task] * (1 - accuracies[task]) / n_items)
        rows[task] = pd.DataFrame({"stderr": stderr, "family": family, "chance": 1 / n_choices, "items": n_items})
    stderr = np.sqrt(sum(row["stderr"] ** 2 for row in rows.values())) / len(TASKS)
    n_items = sum(n for _, _, n in TASKS.values())
    rows["average"] = pd.DataFrame({"stderr": stderr, "family": "average", "chance": AVERAGE_CHANCE, "items": n_items})
    table = pd.concat({task: row.assign(score=accuracies[task].round(3)) for task, row in rows.items()}, names=["task"])
    unknown = dict.fromkeys(("trunk_parameters", "train_flops", "train_bytes"), np.nan)
    table = table.reset_index().assign(suite="timtc", language="en", seed=0, parameters=PARAMETERS, **unknown)
    return table.assign(model=table["tokenizer"], higher_is_better=True)
