"""A forecast against training the model that it predicts, for the tokenizers whose models are cheapest."""

from collections.abc import Iterator
from functools import partial

from bench.report import Line, timed
from bench.text import SEED, speeches
from tokstudy import Tokenizer, forecast, train_tokenizers
from tokstudy.forecasting.predicting import shipped
from tokstudy.models.hardware import choose_hardware
from tokstudy.models.tokenizing import to_stream
from tokstudy.models.training import Training
from tokstudy.tokenizers.pretokenizers import PATTERNS


def lines() -> Iterator[Line]:
    forecaster, tokenizers = shipped(), dict[str, Tokenizer]()
    text = speeches()["train"].sample(forecaster.tokenizer_bytes)
    for algorithm, pretokenizer in zip(("bpe", "wordpiece", "unigram"), PATTERNS, strict=True):
        tokenizers |= train_tokenizers(text, algorithm, forecaster.sizes[:1], pretokenizer)
    for name, tokenizer in tokenizers.items():
        stream = to_stream(tokenizer, text.sample(forecaster.model_bytes))
        training = Training(stream, forecaster.recipe, choose_hardware("cpu"), SEED).advance(1)  # compiles
        alone = timed(partial(forecast, {name: tokenizer}, text))[1]
        tenfold = timed(partial(forecast, {f"{name}-{copy}": tokenizer for copy in range(10)}, text))[1]
        method = f"with the default BPE's training; each further one {(tenfold - alone) / 9:.2f} s"
        yield Line(f"Forecast, {name}", "training its model", timed(training.advance, repeats=1)[1], alone, method)
