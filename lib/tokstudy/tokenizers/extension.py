"""Adding a domain's entries to a tokenizer while every old entry keeps its id."""

import json
import math
import warnings
from collections import Counter
from itertools import groupby
from typing import Any

import numpy as np
import tokenizers

from tokstudy.core.arrays import bounds_of
from tokstudy.text.corpus import Corpus
from tokstudy.text.reading import CorpusSource, read_corpus
from tokstudy.tokenizers import spec
from tokstudy.tokenizers.designs import LARGEST_SIZE
from tokstudy.tokenizers.encoding import units_for
from tokstudy.tokenizers.huggingface import UNREACHABLE_SCORE, HuggingFaceTokenizer
from tokstudy.tokenizers.loading import load_tokenizer
from tokstudy.tokenizers.merging import learn_merges


def extend_tokenizer(tokenizer: Any, corpus: CorpusSource, n_entries: int) -> HuggingFaceTokenizer:
    """A copy of a BPE, WordPiece or Unigram with `n_entries` more entries, learned from `corpus`.

    The text is cut by the old tokenizer, and its commonest neighbours are joined as BPE would join them.
    """
    base = load_tokenizer(tokenizer)
    if not isinstance(base, HuggingFaceTokenizer) or (content := json.loads(base.json))["model"]["type"] == "WordLevel":
        raise ValueError(f"{base.name} cannot be extended: that takes a BPE, WordPiece or Unigram as a tokenizer.json")
    if not isinstance(n_entries, int | np.integer) or not 0 < n_entries <= LARGEST_SIZE:
        raise ValueError(f"n_entries must be a whole number from 1 to {LARGEST_SIZE:,}, not {n_entries!r}")

    entries = base.entries()
    words = _cut_words(base, content, read_corpus(corpus))
    symbols, counts = np.array([token for word in words for token in word]), np.array(list(words.values()))
    # A few joins spell an entry that exists, so there are some to spare.
    merges = learn_merges(symbols, bounds_of(list(map(len, words))), counts, len(entries), 2 * n_entries + 100, 2)

    continuation, known = content["model"].get("continuing_subword_prefix") or "", set(entries)
    added: dict[str, tuple[str, str]] = {}
    for left, right in merges:
        entries.append(entries[left] + entries[right].removeprefix(continuation))
        if entries[-1] not in known and len(added) < n_entries:
            added.setdefault(entries[-1], (entries[left], entries[right]))
    if len(added) < n_entries:
        warnings.warn(f"the corpus is too small for {n_entries:,} new entries; got {len(added):,}", stacklevel=2)
    _append(content["model"], entries[: base.vocab_size], added)
    return HuggingFaceTokenizer.from_json(f"{base.name}+{len(added)}", json.dumps(content))


def _cut_words(base: HuggingFaceTokenizer, content: spec.Spec, corpus: Corpus) -> Counter[tuple[int, ...]]:
    """The ids of each pre-token. Added, unknown and byte-fallback entries join nothing, and end a run."""
    backend = tokenizers.Tokenizer.from_str(base.json)
    backend.encode_special_tokens = True
    apart = base.special_ids | {token["id"] for token in content["added_tokens"]}
    if content["model"].get("byte_fallback"):
        apart |= {token for token, entry in enumerate(base.entries()) if spec.BYTE_ENTRY.fullmatch(entry)}
    words: Counter[tuple[int, ...]] = Counter()
    for texts, counts in units_for(base, corpus).batches():
        for row, count in zip(backend.encode_batch(texts, add_special_tokens=False), counts.tolist(), strict=True):
            runs = groupby(zip(row.ids, row.word_ids, strict=True), lambda item: None if item[0] in apart else item[1])
            for word, items in runs:
                if word is not None:
                    words[tuple(token for token, _ in items)] += count
    return words


def _append(model: spec.Spec, old: list[str], added: dict[str, tuple[str, str]]) -> None:
    """Added tokens outside the model are numbered after it on loading, so they are moved in to keep their ids."""
    if model["type"] == "Unigram":
        scores = dict(model["vocab"])
        model["vocab"] += [[entry, UNREACHABLE_SCORE] for entry in old[len(model["vocab"]) :]]
        for entry, (left, right) in added.items():
            # A little likelier than its two parts together, so that it wins wherever they stood.
            scores[entry] = round(scores[left] + scores[right] + math.log(2), 6)
            model["vocab"].append([entry, scores[entry]])
        return
    model["vocab"] = {entry or f"<|unused {index}|>": index for index, entry in enumerate([*old, *added])}
    if model["type"] == "BPE":
        model["merges"] += added.values()
