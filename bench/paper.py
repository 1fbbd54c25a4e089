"""A few real steps of the paper study's models: `python -m bench.paper`. Without GPUs, in two processes."""

import io
import json
from pathlib import Path

import pandas as pd

from bench.text import SEED, speeches
from tokstudy import train_tokenizers
from tokstudy.models.hardware import choose_hardware
from tokstudy.steps import encode_text, train_model
from tokstudy.study_file import read_study

SIZE, STEPS = 32_768, 2


def main() -> None:
    study, text = read_study(Path(__file__).parent.parent / "notebooks/studies/paper.yml"), speeches()["train"]
    [tokenizer] = train_tokenizers(text, "bpe", [SIZE]).values()
    stream, hardware, shorter = encode_text(tokenizer=tokenizer, corpus=text), choose_hardware(processes="auto"), {}
    if hardware.device == "cpu":
        hardware, shorter = choose_hardware(processes=2), {"windows_per_step": 2}
    for name, suite in study.suites.items():
        if shorter and name == "deep":
            shorter["context"] = 256  # or the two processes would take over 20 GB
        recipe = suite.recipe.model_copy(update={"steps": STEPS, "warmup_steps": STEPS} | shorter)
        files = train_model(stream=stream, recipe=recipe, hardware=hardware, seed=SEED)
        record, history = json.loads(files["training.json"]), pd.read_csv(io.BytesIO(files["history.csv"]))
        losses = ", ".join(f"{loss:.2f}" for loss in history["bits"] / history["n_bytes"])
        speed = record["train_tokens"] / record["seconds"]
        print(
            f"{name}: {record['parameters'] / 1e6:.0f}M parameters, {hardware}; "
            f"{speed:,.0f} tokens/s; bits per byte {losses}",
            flush=True,
        )


if __name__ == "__main__":
    main()
