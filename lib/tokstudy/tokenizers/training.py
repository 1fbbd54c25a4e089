"""Training BPE, Unigram and WordPiece over bytes, so that each is lossless on any text."""

import io
import json
import warnings
from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import sentencepiece
import tokenizers
from tokenizers import decoders, models, trainers

from tokstudy.core.names import require_known
from tokstudy.text.corpus import Corpus
from tokstudy.text.reading import CorpusSource, read_corpus
from tokstudy.text.units import spaced_words
from tokstudy.tokenizers.alphabet import ALPHABET
from tokstudy.tokenizers.designs import ALGORITHMS, BYTES, NESTED, SMALLEST_SIZE, check_size, tokenizer_name
from tokstudy.tokenizers.huggingface import START_TOKEN, HuggingFaceTokenizer
from tokstudy.tokenizers.pretokenizers import MAX_RUN, PATTERNS, SPACE_SPLITTING_PATTERNS, byte_level

# Outside the byte-level alphabet. With the usual "##", the text "##a" would decode to "a".
CONTINUATION = "‿"
MAX_UNIGRAM_PIECE_BYTES = 48
_MAX_PRETOKEN_BYTES = 4 * MAX_RUN + 1


def train_tokenizers(
    corpus: CorpusSource, algorithm: str = "bpe", sizes: Iterable[int] = (), pretokenizer: str = "words"
) -> dict[str, HuggingFaceTokenizer]:
    """Train one tokenizer of each size, and return them by name, smallest first.

    `algorithm` is "bpe", "unigram", "wordpiece" or "bytes" (which takes no sizes). `pretokenizer` is
    "words", "space_digit" or "cross_space". A name ends in the real number of entries, which is below
    the request, with a warning, when the corpus cannot fill it.
    """
    require_known("algorithm", algorithm, [*ALGORITHMS, BYTES])
    require_known("pretokenizer", pretokenizer, PATTERNS)
    if algorithm == BYTES:
        return {BYTES: byte_tokenizer()}
    sizes = _checked_sizes(algorithm, sizes)
    corpus = read_corpus(corpus)
    if algorithm in NESTED:
        largest = _named(algorithm, pretokenizer, _train_by_merging(corpus, algorithm, pretokenizer, sizes[-1]))
        trained = [shrink(largest, size) for size in sizes]
    else:
        counts = _pretoken_counts(corpus, pretokenizer)
        trained = [_named(algorithm, pretokenizer, _train_unigram(counts, size)) for size in sizes]
    for size, tokenizer in zip(sizes, trained, strict=True):
        if tokenizer.vocab_size < size:
            warnings.warn(f"the corpus is too small for {size:,} entries; got {tokenizer.name}", stacklevel=2)
    return {tokenizer.name: tokenizer for tokenizer in trained}


def byte_tokenizer() -> HuggingFaceTokenizer:
    """One token for each byte."""
    model = models.BPE({entry: index for index, entry in enumerate([START_TOKEN, *ALPHABET])}, [])
    return HuggingFaceTokenizer(BYTES, _assembled(model, "words"))


def shrink(tokenizer: HuggingFaceTokenizer, size: int) -> HuggingFaceTokenizer:
    """The BPE or WordPiece of ours that training would have given had it stopped at `size` entries."""
    if size >= tokenizer.vocab_size:
        return tokenizer
    content = json.loads(tokenizer.json)
    model = content["model"]
    algorithm = require_known("algorithm to shrink", model["type"].lower(), NESTED)
    check_size(algorithm, size)
    model["vocab"] = {entry: index for entry, index in model["vocab"].items() if index < size}
    if "merges" in model:
        # Two merges may spell one entry, so the merges are counted by what they make.
        made = [model["vocab"].get(left + right) for left, right in model["merges"]]
        model["merges"] = model["merges"][: made.index(size - 1) + 1 if size > SMALLEST_SIZE[algorithm] else 0]
    family = tokenizer.name.rpartition("-")[0]
    return HuggingFaceTokenizer.from_json(tokenizer_name(family, size), json.dumps(content))


def _checked_sizes(algorithm: str, sizes: Iterable[int]) -> list[int]:
    listed = list(sizes) if isinstance(sizes, Iterable) else []
    if not listed or not all(isinstance(size, Integral) for size in listed):
        raise ValueError(f"sizes must be a list of whole numbers such as [8000, 16000], not {sizes!r}")
    return sorted({check_size(algorithm, int(size)) for size in listed})


def _assembled(model: models.Model, pretokenizer: str) -> tokenizers.Tokenizer:
    backend = tokenizers.Tokenizer(model)
    backend.pre_tokenizer = byte_level(pretokenizer)
    backend.decoder = decoders.ByteLevel()
    if isinstance(model, models.WordPiece):
        backend.decoder = decoders.Sequence([decoders.Replace(CONTINUATION, ""), decoders.ByteLevel()])
    backend.add_special_tokens([START_TOKEN])
    return backend


def _named(algorithm: str, pretokenizer: str, model: models.Model) -> HuggingFaceTokenizer:
    backend = _assembled(model, pretokenizer)
    return HuggingFaceTokenizer(tokenizer_name(f"{algorithm}-{pretokenizer}", backend.get_vocab_size()), backend)


def _train_by_merging(corpus: Corpus, algorithm: str, pretokenizer: str, size: int) -> models.Model:
    """WordPiece is trained as `tokenizers` trains it: by BPE's merges, with word-internal entries marked."""
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = byte_level(pretokenizer)
    options: dict[str, Any] = {"vocab_size": size, "initial_alphabet": ALPHABET, "show_progress": False}
    if algorithm == "bpe":
        backend.train_from_iterator(corpus, trainers.BpeTrainer(special_tokens=[START_TOKEN], **options))
        return backend.model
    # Listed first, the marked bytes get fixed ids; left to the trainer, their order breaks ties at random.
    listed = [START_TOKEN, *(CONTINUATION + byte for byte in ALPHABET)]
    trainer = trainers.BpeTrainer(special_tokens=listed, continuing_subword_prefix=CONTINUATION, **options)
    backend.train_from_iterator(corpus, trainer)
    return models.WordPiece(
        backend.get_vocab(with_added_tokens=False),
        continuing_subword_prefix=CONTINUATION,
        unk_token="<|never used|>",
        max_input_chars_per_word=_MAX_PRETOKEN_BYTES,
    )


def _pretoken_counts(corpus: Corpus, pretokenizer: str) -> Counter[str]:
    units: Iterable[tuple[str, int]] = Counter(corpus).items()
    if PATTERNS[pretokenizer] in SPACE_SPLITTING_PATTERNS:
        words = spaced_words(corpus)
        units = zip(words.distinct.to_pylist(), words.counts.tolist(), strict=True)
    cut = byte_level(pretokenizer).pre_tokenize_str
    counts: Counter[str] = Counter()
    for unit, count in units:
        for pretoken, _ in cut(unit):
            counts[pretoken] += count
    return counts


def _train_unigram(counts: Counter[str], size: int) -> models.Model:
    unseen_bytes = set(ALPHABET).difference(*counts)
    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{pretoken}\t{count}" for pretoken, count in sorted(counts.items())),
        input_format="tsv",
        model_writer=trained,
        vocab_size=size - len(unseen_bytes),  # its unknown piece gives way to our start token
        hard_vocab_limit=False,
        seed_sentencepiece_size=max(30_000, 6 * size),  # more candidates cost time and fit no better
        character_coverage=1.0,
        max_sentence_length=8 * _MAX_PRETOKEN_BYTES,  # longer input is skipped in silence
        max_sentencepiece_length=MAX_UNIGRAM_PIECE_BYTES,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        split_by_unicode_script=False,
        split_by_number=False,
        split_by_whitespace=False,
        unk_piece=START_TOKEN,
        bos_id=-1,
        eos_id=-1,
        num_threads=1,  # the result depends on the number of threads
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=trained.getvalue())
    # Rounded, a score comes back unchanged from the library's JSON parser.
    scores = {processor.id_to_piece(i): round(processor.get_score(i), 6) for i in range(1, len(processor))}
    scores = dict.fromkeys(ALPHABET, min(scores.values())) | scores
    ranked = sorted(scores.items(), key=lambda entry: (-entry[1], entry[0]))
    return models.Unigram([(START_TOKEN, 0.0), *ranked], unk_id=None, byte_fallback=False)
