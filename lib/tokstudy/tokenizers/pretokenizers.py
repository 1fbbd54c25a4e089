"""Pre-tokenizers: where a text is cut before an algorithm sees it. No token crosses such a cut."""

from tokenizers import Regex, pre_tokenizers

# WordPiece takes cubic time in a pre-token's length, so longer runs are cut, alike for every algorithm.
MAX_RUN = 128
_RUN = f"{{1,{MAX_RUN}}}"
# Combining marks and joiners belong to their word; GPT-2's pattern cuts Hindi, Thai and Persian at them.
_LETTER = r"\p{L}\p{M}\x{200C}\x{200D}"

PATTERNS = {
    "words": rf" ?[{_LETTER}]{_RUN}| ?\p{{N}}{_RUN}| ?[^\s\p{{N}}{_LETTER}]{_RUN}|\s{_RUN}(?!\S)|\s{_RUN}",
    "space_digit": rf"[\s\p{{N}}]|[^\s\p{{N}}]{_RUN}",
    "cross_space": rf"[\s\S]{_RUN}(?=\s|\z)|[\s\S]{_RUN}",
}
SPACE_SPLITTING_PATTERNS = {PATTERNS["words"], PATTERNS["space_digit"]}


def byte_level(name: str) -> pre_tokenizers.PreTokenizer:
    """Cut by the named pattern, then write each pre-token in the byte-level alphabet."""
    return pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(PATTERNS[name]), behavior="isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
