"""A forecast's cost against that of the full study's models, once they are trained: `python -m bench.forecast_cost`."""

from functools import partial

from bench.report import timed
from tokstudy import forecast, load_tokenizer
from tokstudy.core.cache import core_seconds
from tokstudy.core.tables import read_csv
from tokstudy.forecasting.predicting import shipped
from tokstudy.project import Project
from tokstudy.text.stored import load_corpus


def main() -> None:
    folder = Project.find().outputs("full").folder
    models = read_csv(folder / "tables/models.csv").query("suite == 'wide' and seed == 0")
    models["seconds"] = [core_seconds(folder / "cache/train_model" / key) for key in models["key"]]
    premiums = read_csv(folder / "tables/sources.csv").groupby("language")["byte_premium"].first()
    print("| Language | Its cheapest model, s | Each of its tokenizers in one call, s | Ratio |\n|---|--:|--:|--:|")
    for place, (language, rows) in enumerate(models.groupby("language")):
        text = load_corpus(folder / f"data/{language}/general/train")
        text = text.sample(round(shipped().tokenizer_bytes * premiums[language]))
        tokenizers = {name: load_tokenizer(folder / f"tokenizers/{language}/{name}") for name in rows["tokenizer"]}
        each = timed(partial(forecast, tokenizers, text), repeats=1 + (place == 0))[1] / len(tokenizers)
        print(f"| {language} | {rows['seconds'].min():.1f} | {each:.2f} | {rows['seconds'].min() / each:.0f}x |")


if __name__ == "__main__":
    main()
