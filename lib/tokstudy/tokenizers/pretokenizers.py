"""Pre-tokenizers: where a text is cut before an algorithm sees it. No token crosses such a cut."""

from tokenizers import Regex, pre_tokenizers

# WordPiece takes cubic time in a pre-token's length, so longer runs are cut, alike for every algorithm.
MAX_RUN = 128
MAX_PRETOKEN_BYTES = 4 * MAX_RUN + 1
_RUN = f"{{1,{MAX_RUN}}}"
# Combining marks and joiners belong to their word; GPT-2's pattern cuts Hindi, Thai and Persian at them.
_LETTER = r"\p{L}\p{M}\x{200C}\x{200D}"

PATTERNS = {
    "words": rf" ?[{_LETTER}]{_RUN}| ?\p{{N}}{_RUN}| ?[^\s\p{{N}}{_LETTER}]{_RUN}|\s{_RUN}(?!\S)|\s{_RUN}",
    "space_digit": rf"[\s\p{{N}}]|[^\s\p{{N}}]{_RUN}",
    "cross_space": rf"[\s\S]{_RUN}(?=\s|\z)|[\s\S]{_RUN}",
}

# The patterns of OpenAI's encodings. Llama 3 has cl100k's, and Qwen the same with single digits.
_CONTRACTION = "'s|'t|'re|'ve|'m|'ll|'d"
_LEAD, _UPPER, _LOWER = r"[^\r\n\p{L}\p{N}]?", r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SYMBOLS, _DIGITS, _SPACES = r" ?[^\s\p{L}\p{N}]+", r"\p{N}{1,3}", r"\s+(?!\S)|\s+"
PUBLISHED_PATTERNS = {
    "gpt2": rf"{_CONTRACTION}| ?\p{{L}}+| ?\p{{N}}+|{_SYMBOLS}|{_SPACES}",
    "cl100k": rf"(?i:{_CONTRACTION})|{_LEAD}\p{{L}}+|{_DIGITS}|{_SYMBOLS}[\r\n]*|\s*[\r\n]+|{_SPACES}",
    "o200k": rf"{_LEAD}{_UPPER}*{_LOWER}+(?i:{_CONTRACTION})?|{_LEAD}{_UPPER}+{_LOWER}*(?i:{_CONTRACTION})?"
    rf"|{_DIGITS}|{_SYMBOLS}[\r\n/]*|\s*[\r\n]+|{_SPACES}",
}
PRETOKENIZERS = PATTERNS | {"gpt2": PUBLISHED_PATTERNS["gpt2"]}
SPACE_SPLITTING_PATTERNS = {
    PATTERNS["words"],
    PATTERNS["space_digit"],
    *PUBLISHED_PATTERNS.values(),
    PUBLISHED_PATTERNS["cl100k"].replace(_DIGITS, r"\p{N}"),
}


def splitter(name: str) -> pre_tokenizers.PreTokenizer:
    return pre_tokenizers.Split(Regex(PRETOKENIZERS[name]), behavior="isolated")


def byte_level(name: str) -> pre_tokenizers.PreTokenizer:
    """Cut by the named pattern, then write each pre-token in the byte-level alphabet."""
    return pre_tokenizers.Sequence([splitter(name), pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)])
