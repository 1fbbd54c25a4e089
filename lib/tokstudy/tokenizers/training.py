"""Training BPE, Unigram and WordPiece over bytes, so that each is lossless on any text."""

import io
import json
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral

import numpy as np
import sentencepiece
import tokenizers
from tokenizers import decoders, models, processors

from tokstudy.core.arrays import bounds_of
from tokstudy.core.names import require_known
from tokstudy.lexicons.candidates import CandidateSource, read_candidates
from tokstudy.text.reading import CorpusSource, read_corpus
from tokstudy.tokenizers.alphabet import ALPHABET, BYTE_OF, byte_level_entry
from tokstudy.tokenizers.designs import ALGORITHMS, BYTES, CUTS, NESTED, SMALLEST_SIZE, check_size, tokenizer_name
from tokstudy.tokenizers.huggingface import ROBERTA_TOKENS, START_TOKEN, HuggingFaceTokenizer
from tokstudy.tokenizers.merging import learn_merges, shuffled_merges
from tokstudy.tokenizers.morphs import MorphCounts
from tokstudy.tokenizers.pretokenizers import MAX_PRETOKEN_BYTES, PATTERNS, byte_level
from tokstudy.tokenizers.pretokens import Pretokens

# Outside the byte-level alphabet. With the usual "##", the text "##a" would decode to "a".
CONTINUATION = "‿"
MAX_UNIGRAM_PIECE_BYTES = 48
MAX_UNIGRAM_TEXT_BYTES = 200_000_000
CONTROL_POOL, CONTROL_SPREAD = 3, 0.5  # about as many tokens as an ordinary design takes


def train_tokenizers(
    corpus: CorpusSource,
    algorithm: str = "bpe",
    sizes: Iterable[int] = (),
    pretokenizer: str = "words",
    *,
    lexicon: CandidateSource = (),
) -> dict[str, HuggingFaceTokenizer]:
    """Train one tokenizer of each size, and return them by name, smallest first.

    `algorithm` is "bpe", "unigram", "wordpiece", "morph", "control" (a BPE whose merges are randomised) or "bytes"
    (which takes no sizes). `pretokenizer` is "words", "space_digit", "cross_space" or, for BPE, "gpt2". "morph"
    finds morphs in the corpus's words and in `lexicon`, a word list or Hunspell dictionary. A name ends in the real
    number of entries, which is below the request, with a warning, when the corpus cannot fill it.
    """
    require_known("algorithm", algorithm, [*ALGORITHMS, BYTES])
    require_known(f"pretokenizer for {algorithm}", pretokenizer, CUTS.get(algorithm, PATTERNS))
    if (lines := read_candidates(lexicon)) and algorithm != "morph":
        raise ValueError(f"a lexicon is for the algorithm 'morph', not for {algorithm!r}")
    if algorithm == BYTES:
        return {BYTES: byte_tokenizer()}
    sizes = _checked_sizes(algorithm, sizes)
    trained = train_on_pretokens(Pretokens.of(read_corpus(corpus), pretokenizer), algorithm, sizes, lexicon=lines)
    for size, tokenizer in zip(sizes, trained, strict=True):
        if tokenizer.vocab_size < size:
            warnings.warn(f"the corpus is too small for {size:,} entries; got {tokenizer.name}", stacklevel=2)
    return {tokenizer.name: tokenizer for tokenizer in trained}


def train_on_pretokens(
    pretokens: Pretokens, algorithm: str, sizes: Sequence[int], like_roberta: bool = False, lexicon: Sequence[str] = ()
) -> list[HuggingFaceTokenizer]:
    """A tokenizer for each size. `like_roberta` gives a BPE its five special tokens, and no entry seen once."""
    special = list(ROBERTA_TOKENS.values()) if like_roberta else [START_TOKEN]
    if algorithm in NESTED:
        trained = _train_by_merging(pretokens, algorithm, sizes, special, min_frequency=2 if like_roberta else 1)
    elif algorithm == "control":
        trained = [_train_by_merging(pretokens, algorithm, [size], special, min_frequency=1)[0] for size in sizes]
    elif algorithm == "morph":
        trained = _train_on_morphs(MorphCounts(pretokens, lexicon), sizes)
    else:
        counts = dict(
            zip(map(byte_level_entry, map(str.encode, pretokens.texts)), pretokens.counts.tolist(), strict=True)
        )
        n_characters = sum(map(len, pretokens.texts))
        trained = [_train_unigram(counts, size, round(sum(map(len, counts)) / n_characters)) for size in sizes]
    backends, family = (
        [_assembled(model, pretokens.pretokenizer, special) for model in trained],
        f"{algorithm}-{pretokens.pretokenizer}",
    )
    for backend in backends if like_roberta else ():
        backend.post_processor = processors.RobertaProcessing(
            ("</s>", special.index("</s>")), ("<s>", special.index("<s>"))
        )
    return [HuggingFaceTokenizer(tokenizer_name(family, backend.get_vocab_size()), backend) for backend in backends]


def byte_tokenizer() -> HuggingFaceTokenizer:
    """One token for each byte."""
    model = models.BPE({entry: index for index, entry in enumerate([START_TOKEN, *ALPHABET])}, [])
    return HuggingFaceTokenizer(BYTES, _assembled(model, "words", [START_TOKEN]))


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


def _assembled(model: models.Model, pretokenizer: str, special: list[str]) -> tokenizers.Tokenizer:
    backend = tokenizers.Tokenizer(model)
    backend.pre_tokenizer = byte_level(pretokenizer)
    backend.decoder = decoders.ByteLevel()
    if isinstance(model, models.WordPiece):
        backend.decoder = decoders.Sequence([decoders.Replace(CONTINUATION, ""), decoders.ByteLevel()])
    backend.add_special_tokens(special)
    return backend


def _train_by_merging(
    pretokens: Pretokens, algorithm: str, sizes: Sequence[int], special: list[str], min_frequency: int
) -> list[models.Model]:
    """WordPiece is trained as `tokenizers` trains it: by BPE's merges, with word-internal entries marked."""
    marked = [CONTINUATION + byte for byte in ALPHABET] if algorithm == "wordpiece" else []
    entries = [*special, *marked, *ALPHABET]
    encoded = list(map(str.encode, pretokens.texts))
    bounds = bounds_of(list(map(len, encoded)))
    ids_by_byte = np.argsort([BYTE_OF[byte] for byte in ALPHABET]).astype(np.int32) + len(special)
    symbols = ids_by_byte[np.frombuffer(b"".join(encoded), np.uint8)]
    symbols[bounds[:-1]] += len(marked)
    n_first, merges = len(entries), []
    n_merges, pool = max(sizes) - n_first, CONTROL_POOL if algorithm == "control" else 1
    pairs = learn_merges(symbols, bounds, pretokens.counts, n_first, pool * n_merges, min_frequency)
    if algorithm == "control":
        pairs = shuffled_merges(pairs, n_first, n_merges, CONTROL_SPREAD)
    for left, right in pairs:
        merges.append((entries[left], entries[right]))
        entries.append(entries[left] + entries[right].removeprefix(CONTINUATION))

    def model(size: int) -> models.Model:
        ids = {entry: index for index, entry in enumerate(entries[:size])}
        if algorithm != "wordpiece":
            return models.BPE(ids, merges[: size - n_first])
        limit = {"max_input_chars_per_word": MAX_PRETOKEN_BYTES}
        return models.WordPiece(ids, continuing_subword_prefix=CONTINUATION, unk_token="<|never used|>", **limit)

    return list(map(model, sizes))


def _train_on_morphs(morphs: MorphCounts, sizes: Sequence[int]) -> list[models.Model]:
    def unigram(scores: Mapping[str, float]) -> HuggingFaceTokenizer:
        return HuggingFaceTokenizer("draft", _assembled(_unigram(scores), "words", [START_TOKEN]))

    [merged] = train_on_pretokens(Pretokens.from_counts(morphs.in_text.items(), "words"), "bpe", [max(sizes)])
    return [_unigram(morphs.scores(merged.entries()[1:size], size - 1, unigram)) for size in sizes]


def _unigram(scores: Mapping[str, float]) -> models.Model:
    return models.Unigram([(START_TOKEN, 0.0), *scores.items()], unk_id=None, byte_fallback=False)


def _train_unigram(counts: Mapping[str, int], size: int, bytes_per_character: int) -> models.Model:
    unseen_bytes = set(ALPHABET).difference(*counts)
    # SentencePiece writes each pre-token out as often as it is counted.
    scale = min(1, MAX_UNIGRAM_TEXT_BYTES / sum(len(pretoken) * count for pretoken, count in counts.items()))
    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{pretoken}\t{math.ceil(count * scale)}" for pretoken, count in sorted(counts.items())),
        input_format="tsv",
        model_writer=trained,
        vocab_size=size - len(unseen_bytes),  # its unknown piece gives way to our start token
        hard_vocab_limit=False,
        # More candidates cost time and fit no better, but those that cut a character are of little use.
        seed_sentencepiece_size=max(30_000, 6 * size * bytes_per_character),
        character_coverage=1.0,
        max_sentence_length=8 * MAX_PRETOKEN_BYTES,  # longer input is skipped in silence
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
    ranked = sorted(scores, key=lambda piece: (-scores[piece], piece))
    # In a long text it drops the rarest bytes, and the least likely pieces must make room for them.
    kept = {*ALPHABET, *[piece for piece in ranked if len(piece) > 1][: size - SMALLEST_SIZE["unigram"]]}
    return _unigram({piece: scores[piece] for piece in ranked if piece in kept})
