"""A small RoBERTa, trained and scored on whole words, so that every tokenizer gets the same task."""

import math
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import torch
from transformers import RobertaConfig, RobertaForMaskedLM
from transformers.utils import logging

from tokstudy.core.arrays import bounds_of, ranges
from tokstudy.core.files import Files
from tokstudy.models.descent import Descent, Weights
from tokstudy.models.hardware import Hardware
from tokstudy.models.recipe import Recipe
from tokstudy.models.stream import Batch, Stream, training_batches
from tokstudy.text.corpus import Corpus
from tokstudy.text.units import spaced_words
from tokstudy.tokenizers.encoding import encode_distinct
from tokstudy.tokenizers.huggingface import ROBERTA_TOKENS
from tokstudy.tokenizers.protocol import Tokenizer, Tokens

START, PAD, END, MASK = (list(ROBERTA_TOKENS).index(role) for role in ("bos", "pad", "eos", "mask"))
HIDDEN_SHARE = 0.25
MAX_WORD_BYTES = 128
_WINDOWS_AT_ONCE = 128


@dataclass(frozen=True)
class Words:
    """A corpus as a stream of whole words, and the tokens of each distinct one."""

    stream: Stream
    tokens: Tokens
    documents: np.ndarray
    """By place in the stream."""

    @classmethod
    def of(cls, tokenizer: Tokenizer, corpus: Corpus) -> "Words":
        """Every word follows a space, also the first of a text. The few overlong ones are left out."""
        words = spaced_words(corpus.mapped(" {}".format))
        n_bytes = pc.binary_length(words.distinct).to_numpy()
        kept = n_bytes[words.sequence] <= MAX_WORD_BYTES
        stream = Stream(words.sequence[kept], n_bytes, np.array([0, kept.sum()]))
        documents = np.repeat(np.array(corpus.documents, object), np.diff(words.bounds))[kept]
        return cls(stream, encode_distinct(tokenizer, words.distinct), documents)

    def lengths(self, words: np.ndarray) -> np.ndarray:
        return self.tokens.bounds[words + 1] - self.tokens.bounds[words]


def new_model(recipe: Recipe, vocab_size: int, seed: int) -> RobertaForMaskedLM:
    torch.manual_seed(seed)
    config = RobertaConfig(
        vocab_size=vocab_size,
        hidden_size=recipe.width,
        num_hidden_layers=recipe.layers,
        num_attention_heads=recipe.heads,
        intermediate_size=recipe.feed_forward_width,
        max_position_embeddings=recipe.context + 2 * MAX_WORD_BYTES + 4,
        type_vocab_size=1,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    model = RobertaForMaskedLM(config)
    model.set_attn_implementation("eager")  # faster on a CPU, for windows this short
    embeddings = model.roberta.embeddings
    # From random positions, a small model spends most of its budget learning which token is next to which.
    angles = torch.outer(
        torch.arange(config.max_position_embeddings), recipe.rotary_base ** -torch.linspace(0, 1, recipe.width // 2)
    )
    with torch.no_grad():
        embeddings.position_embeddings.weight.copy_(
            torch.cat([angles.sin(), angles.cos()], 1) * recipe.embedding_deviation
        )
        embeddings.word_embeddings.weight.normal_(0, recipe.embedding_deviation)
    return model


def train_masked(words: Words, vocab_size: int, recipe: Recipe, hardware: Hardware, seed: int) -> RobertaForMaskedLM:
    """The windows and the words to hide depend on the seed alone. A hidden word may show its first tokens."""
    model, random = new_model(recipe, vocab_size, seed).to(hardware.device), np.random.default_rng(seed)

    def backward(batch: Batch, scale: float) -> float:
        lengths, (to_hide, to_show) = words.lengths(batch.targets), random.random((2, len(batch.targets)))
        n_shown = np.where(to_hide < HIDDEN_SHARE, (to_show * lengths).astype(int), lengths)
        model.zero_grad()
        nats = _nats(model, words, batch.targets, batch.bounds, n_shown, hardware.dtype).sum()
        (nats * scale).backward()
        return nats.item()

    named = dict(model.named_parameters())
    weights = Weights(
        matrices=[weight for name, weight in named.items() if weight.ndim == 2 and "embeddings" not in name],
        embeddings=[weight for name, weight in named.items() if weight.ndim == 2 and "embeddings" in name],
        gains=[weight for weight in named.values() if weight.ndim == 1],
    )
    descent = Descent(weights, backward, recipe, hardware.dtype)
    for batch in training_batches(words.stream, recipe, seed):
        descent.step(batch)
    return model.eval()


@torch.no_grad()
def word_bits(model: RobertaForMaskedLM, words: Words, places: np.ndarray, context: int) -> np.ndarray:
    """The bits of the word at each place, given its number of tokens and half a context on either side.

    Its tokens are predicted from left to right, each with the later ones still masked (Kauf and Ivanova 2023).
    """
    ends, lengths = words.stream.byte_ends, words.lengths(words.stream.ids[places])
    owners, n_known = np.repeat(np.arange(len(places)), lengths), ranges(np.zeros_like(lengths), lengths)
    nats = np.zeros(len(places))
    for start in range(0, len(owners), _WINDOWS_AT_ONCE):
        rows = slice(start, start + _WINDOWS_AT_ONCE)
        centres = places[owners[rows]]
        first, stop = np.searchsorted(ends, [ends[centres] - context // 2, ends[centres] + context // 2], side="right")
        window, bounds = words.stream.ids[ranges(first, stop - first)], bounds_of(stop - first)
        n_shown = words.lengths(window)
        n_shown[bounds[:-1] + centres - first] = n_known[rows]
        losses = _nats(model, words, window, bounds, n_shown, torch.float32).cpu().numpy()
        np.add.at(nats, owners[rows], losses[bounds_of(lengths[owners[rows]] - n_known[rows])[:-1]])
    return nats / math.log(2)


def scored_words(model: RobertaForMaskedLM, train: Words, held_out: Words, n_words: int, context: int) -> pd.DataFrame:
    """A sample of words, the same for every tokenizer, with what each costs.

    The masks give away how many tokens a word has, so `length_bits` is the price of saying that.
    `unigram_bits` is the price of its tokens without any context. Both come from counts in `train`.
    """
    n_places = len(held_out.stream.ids)
    places = np.sort(np.random.default_rng(0).permutation(n_places)[:n_words])
    chosen = held_out.tokens.joined(held_out.stream.ids[places], np.arange(len(places) + 1))
    seen = train.tokens.joined(train.stream.ids, np.arange(len(train.stream.ids) + 1))

    def surprise(values: np.ndarray, counted: np.ndarray, n_possible: int) -> np.ndarray:
        counts = np.bincount(counted, minlength=n_possible) + 0.5
        return np.log2(counts.sum() / counts[values])

    return pd.DataFrame(
        {
            "document": held_out.documents[places],
            "n_bytes": np.diff(held_out.stream.byte_ends, prepend=0)[places],
            "token_bits": word_bits(model, held_out, places, context),
            "length_bits": surprise(np.diff(chosen.bounds), np.diff(seen.bounds), MAX_WORD_BYTES + 1),
            "unigram_bits": np.add.reduceat(
                surprise(chosen.ids, seen.ids, model.config.vocab_size), chosen.bounds[:-1]
            ),
        }
    )


def _nats(
    model: RobertaForMaskedLM,
    words: Words,
    window: np.ndarray,
    bounds: np.ndarray,
    n_shown: np.ndarray,
    dtype: torch.dtype,
) -> torch.Tensor:
    """The loss of each masked token, in order. Of each word in `window`, all but `n_shown` tokens are masked."""
    tokens, lengths = words.tokens.joined(window, bounds), words.lengths(window)
    is_masked = ranges(np.zeros_like(lengths), lengths) >= np.repeat(n_shown, lengths)
    widths = np.diff(tokens.bounds)
    rows, columns = np.repeat(np.arange(len(widths)), widths), ranges(np.ones_like(widths), widths)
    inputs = np.full((len(widths), _rounded_up(widths.max() + 2, 8)), PAD)
    inputs[:, 0], inputs[np.arange(len(widths)), widths + 1] = START, END
    inputs[rows, columns] = np.where(is_masked, MASK, tokens.ids)
    ids, targets = (torch.from_numpy(array).long().to(model.device) for array in (inputs, tokens.ids[is_masked]))
    with torch.autocast(model.device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
        hidden = model.roberta(ids, attention_mask=ids != PAD).last_hidden_state
        padding = (0, 0, 0, _rounded_up(len(targets), 64) - len(targets))
        logits = model.lm_head(torch.nn.functional.pad(hidden[rows[is_masked], columns[is_masked]], padding))
    return torch.nn.functional.cross_entropy(logits[: len(targets)].float(), targets, reduction="none")


def _rounded_up(size: int, multiple: int) -> int:
    """Few shapes: a bfloat16 product is compiled for each new one, and kept."""
    return size + -size % multiple


def model_files(model: RobertaForMaskedLM) -> Files:
    """What `AutoModelForMaskedLM.from_pretrained` reads."""
    logging.disable_progress_bar()
    with TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        return {file.name: file.read_bytes() for file in Path(folder).iterdir()}
