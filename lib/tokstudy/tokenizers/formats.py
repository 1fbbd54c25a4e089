"""Reading each kind of tokenizer file. Only data is read: nothing is unpickled, and no code runs."""

import json
import re
import unicodedata
from pathlib import Path

import tokenizers
from tokenizers import decoders, models, pre_tokenizers
from tokenizers.implementations import BertWordPieceTokenizer

from tokstudy.tokenizers.alphabet import BYTE_OF
from tokstudy.tokenizers.huggingface import HuggingFaceTokenizer
from tokstudy.tokenizers.pretokenizers import PUBLISHED_PATTERNS
from tokstudy.tokenizers.protocol import Tokenizer

_SPECIAL = re.compile(r"<\|.+\|>|</?s>|<(unk|pad|mask)>|\[(PAD|UNK|CLS|SEP|MASK)\]")
_RANK_LINE = re.compile(rb"(\xef\xbb\xbf)?[A-Za-z0-9+/]+=* \d+\s")


def read_file(name: str, file: Path, pattern: str | None = None) -> Tokenizer:
    """A tokenizer from one of its files; the other half of a vocabulary and its merges lies beside it."""
    if file.suffix == ".tiktoken" or _RANK_LINE.match(_head(file)):  # Llama 3 calls its ranks tokenizer.model
        return _read_ranks(name, file, pattern)
    if file.name.endswith("merges.txt"):
        return read_vocabulary_and_merges(name, file.with_name(file.name.replace("merges.txt", "vocab.json")), file)
    if file.name.endswith("vocab.json"):
        return read_vocabulary_and_merges(name, file, file.with_name(file.name.replace("vocab.json", "merges.txt")))
    match file.suffix.lower():
        case ".json":
            return HuggingFaceTokenizer.from_json(name, _text(file))
        case ".vocab" if Path(file.stem).suffix:
            from tokstudy.tokenizers.segmenters import SegmentingTokenizer

            return SegmentingTokenizer(name, _text(file), Path(file.stem).suffix[1:])
        case ".txt":
            return _read_wordpiece(name, file)
    from tokstudy.tokenizers.sentencepiece_model import SentencePieceTokenizer

    return SentencePieceTokenizer(name, file.read_bytes())


def read_vocabulary_and_merges(name: str, vocabulary: Path, merges: Path) -> HuggingFaceTokenizer:
    """A byte-level BPE, with GPT-2's pre-tokenizer, as these two files have always been read."""
    ids = json.loads(_text(vocabulary))
    rules = [line.split() for line in _text(merges).split("\n") if line.strip() and not line.startswith("#version")]
    special = list(filter(_SPECIAL.fullmatch, ids))
    if any(entry.endswith("</w>") for entry in ids) or not set("".join(map("".join, rules))) <= BYTE_OF.keys():
        raise ValueError("it is no byte-level BPE like GPT-2's, and does not say how to cut text; use tokenizer.json")
    if "Ġ" not in ids:
        raise ValueError("it has no entry Ġ for the space, as a byte-level BPE has; use tokenizer.json")
    unknown = "<unk>" if "<unk>" in ids else None
    backend = tokenizers.Tokenizer(models.BPE(ids, [(left, right) for left, right in rules], unk_token=unknown))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(special)
    return HuggingFaceTokenizer(name, backend)


def _read_wordpiece(name: str, file: Path) -> HuggingFaceTokenizer:
    """BERT's pipeline. A vocabulary with no capital, or no accent, was made from text without them."""
    entries = [line.rstrip() for line in _text(file).rstrip().split("\n")]
    if missing := [entry for entry in ("[UNK]", "[CLS]", "[SEP]") if entry not in entries]:
        raise ValueError(f"a WordPiece vocabulary has one entry a line, and among them {', '.join(missing)}")
    letters = "".join(entry for entry in entries if not re.fullmatch(r"\[\w+\]|<\w+>", entry))
    lowercase = letters == letters.lower()
    built = BertWordPieceTokenizer(
        {entry: index for index, entry in enumerate(entries)},
        lowercase=lowercase,
        strip_accents=lowercase and unicodedata.is_normalized("NFD", letters),
    )
    return HuggingFaceTokenizer.from_json(name, built.to_str())


def _read_ranks(name: str, file: Path, pattern: str | None) -> Tokenizer:
    from tokstudy.tokenizers.tiktoken_ranks import SETTINGS_SUFFIX, TiktokenTokenizer, parse_ranks, pattern_of

    ranks, beside = parse_ranks(_text(file)), file.with_suffix(SETTINGS_SUFFIX)
    settings = json.loads(_text(beside)) if beside.is_file() else {}
    chosen = pattern or settings.get("pattern") or pattern_of(ranks)
    return TiktokenTokenizer(name, ranks, PUBLISHED_PATTERNS.get(chosen, chosen), settings.get("special", {}))


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(200)


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig")
