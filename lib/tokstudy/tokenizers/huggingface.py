"""The tokenizer protocol over the `tokenizers` library, for the Hub's tokenizers and for ours."""

import json
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from itertools import accumulate, chain, takewhile
from typing import TYPE_CHECKING

import tokenizers

from tokstudy.core.arrays import bounds_of
from tokstudy.core.files import Files
from tokstudy.tokenizers import spec
from tokstudy.tokenizers.pretokenizers import splitter
from tokstudy.tokenizers.protocol import Saveable, Tokens

if TYPE_CHECKING:
    from tokstudy.tokenizers.longest_match import ByteTrie

# The space cannot occur in a byte-level entry, so no text and no learned entry can collide with this one.
START_TOKEN = "<|start of text|>"
ROBERTA_TOKENS = {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>", "mask": "<mask>"}
UNREACHABLE_SCORE = -10_000.0


class HuggingFaceTokenizer(Saveable):
    """A `tokenizers.Tokenizer`, which this takes over and sets to encode text as it stands."""

    def __init__(self, name: str, backend: tokenizers.Tokenizer) -> None:
        backend.no_truncation()
        backend.no_padding()
        if isinstance(backend.model, tokenizers.models.BPE):
            backend.model.dropout = None
        self.name = name
        self.json = backend.to_str()
        content = json.loads(self.json)
        self.surfaces = spec.surfaces(content)
        self.special_ids = spec.special_ids(content)
        self.unknown_id = spec.unknown_id(content)
        self.merges = spec.merge_ids(content)
        self.splits_at_spaces = spec.splits_at_spaces(content)
        self._wordpiece_cuts = spec.plain_wordpiece(content)
        self.vocab_size = len(self.surfaces)
        backend.encode_special_tokens = True
        self._post_processor, backend.post_processor = backend.post_processor, None  # it would trim the offsets
        self._backend = backend

    @classmethod
    def from_json(cls, name: str, content: str) -> "HuggingFaceTokenizer":
        return cls(name, tokenizers.Tokenizer.from_str(_with_special_pieces_out_of_reach(content)))

    def __reduce__(self) -> tuple[object, tuple[str, str]]:
        # Pickling the backend would lose `encode_special_tokens`.
        return self.from_json, (self.name, self.json)

    @cached_property
    def fingerprint(self) -> str:
        return sha256(self.json.encode()).hexdigest()

    def entries(self) -> list[str]:
        return [self._backend.id_to_token(index) or "" for index in range(self.vocab_size)]

    def frame(self) -> tuple[list[int], list[int]]:
        probe = self._backend.encode("a 1")
        framed = self._post_processor.process(probe) if self._post_processor else probe
        n_before = len(list(takewhile(bool, framed.special_tokens_mask)))
        return framed.ids[:n_before], framed.ids[n_before + len(probe) :]

    @cached_property
    def _trie(self) -> "ByteTrie":
        from tokstudy.tokenizers.longest_match import ByteTrie  # Numba takes a second to import

        mark = self._backend.model.continuing_subword_prefix
        return ByteTrie(self.surfaces, [entry.startswith(mark) for entry in self.entries()])

    def encode(self, texts: Sequence[str]) -> Tokens:
        if self._wordpiece_cuts and not isinstance(texts, str):
            # The library tries every length at every place, which is slow where words are long or not marked.
            cut = splitter(self._wordpiece_cuts).pre_tokenize_str
            pretokens = [[pretoken for pretoken, _ in cut(text)] for text in texts]
            tokens = self._trie.longest_first(list(chain.from_iterable(pretokens)))
            return Tokens(tokens.ids, tokens.bounds[bounds_of(list(map(len, pretokens)))])
        encode_batch = self._backend.encode_batch_fast
        return Tokens.collect(texts, lambda batch: (row.ids for row in encode_batch(batch, add_special_tokens=False)))

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        encoding = self._backend.encode(text, add_special_tokens=False)
        byte_at = [0, *accumulate(len(character.encode()) for character in text)]
        claimed = [(byte_at[start], byte_at[end]) for start, end in encoding.offsets]
        return encoding.ids, _disjoint(claimed, [self.surfaces[token] for token in encoding.ids], text.encode())

    def decode(self, ids: list[int]) -> str:
        return self._backend.decode([index for index in ids if index not in self.special_ids])

    def files(self) -> Files:
        """The two files that `AutoTokenizer.from_pretrained` reads."""
        config: dict[str, object] = {
            "tokenizer_class": "PreTrainedTokenizerFast",  # any other class rebuilds the pre-tokenizer
            "split_special_tokens": True,
            "clean_up_tokenization_spaces": False,
        }
        if self._backend.token_to_id(START_TOKEN) is not None:
            config |= dict.fromkeys(("bos_token", "eos_token", "pad_token"), START_TOKEN)
        elif all(self._backend.token_to_id(token) in self.special_ids for token in ROBERTA_TOKENS.values()):
            config |= {f"{role}_token": token for role, token in ROBERTA_TOKENS.items()}
        return {
            "tokenizer.json": self.json.encode(),
            "tokenizer_config.json": json.dumps(config, indent=2).encode(),
        }


def _with_special_pieces_out_of_reach(saved: str) -> str:
    """XLM-R and T5 hold `</s>` as an ordinary Unigram piece, which text could spell."""
    if '"unk_id"' not in saved:  # only Unigram has it
        return saved
    content = json.loads(saved)
    pieces = content["model"]["vocab"]
    if not isinstance(pieces, list):
        return saved
    for index in spec.special_ids(content):
        if index < len(pieces) and pieces[index][0] != START_TOKEN:
            pieces[index][1] = UNREACHABLE_SCORE
    return json.dumps(content)


def _disjoint(claimed: list[tuple[int, int]], surfaces: list[bytes], text: bytes) -> list[tuple[int, int]]:
    """The library rounds spans out to whole characters and gives a bare marker its neighbour's span."""
    spans, covered = [], 0
    for index, ((start, end), surface) in enumerate(zip(claimed, surfaces, strict=True)):
        start = max(start, covered)
        if surface.startswith(b" "):
            if start > covered and text[start - 1 : start] == b" ":
                start -= 1
            elif not text.startswith(b" ", start):
                surface = surface[1:]
        if index + 1 < len(claimed) and claimed[index + 1][0] < end:
            end = min(end, start + len(surface))
        covered = max(start, end)
        spans.append((start, covered))
    return spans
