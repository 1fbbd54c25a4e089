"""The designs that we can train (an algorithm and a pre-tokenizer), their sizes and their names."""

from tokstudy.tokenizers.pretokenizers import PATTERNS, PRETOKENIZERS

ALGORITHMS = ("bpe", "unigram", "wordpiece", "morph", "control")
BYTES = "bytes"
CUTS = {algorithm: [*PATTERNS] for algorithm in ALGORITHMS} | {"bpe": [*PRETOKENIZERS], "morph": ["words"]}
DESIGNS = {
    f"{algorithm}-{cut}": (algorithm, cut) for algorithm in ALGORITHMS for cut in CUTS[algorithm] if cut in PATTERNS
}
NESTED = ("bpe", "wordpiece")
"""Algorithms whose smaller vocabularies are the first entries of a larger one."""

# The start token and 256 bytes; WordPiece holds each byte twice, as a start and as a continuation.
SMALLEST_SIZE = dict.fromkeys(ALGORITHMS, 257) | {"wordpiece": 513}
LARGEST_SIZE = 2_000_000


def check_size(algorithm: str, size: int) -> int:
    if not SMALLEST_SIZE[algorithm] <= size <= LARGEST_SIZE:
        raise ValueError(
            f"a lossless {algorithm} takes {SMALLEST_SIZE[algorithm]} to {LARGEST_SIZE:,} entries, not {size:,}"
        )
    return size


def tokenizer_name(design: str, size: int) -> str:
    return f"{design}-{size}"
