"""What the tokenizer's own decoder gives back, white space included."""

from rapidfuzz.distance import Levenshtein

from tokstudy.core.arrays import batch_slices, bounds_of
from tokstudy.metrics.distribution import ratio
from tokstudy.text.characters import WHITE_SPACE
from tokstudy.text.corpus import Corpus
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.protocol import Tokenizer

MAX_ALIGNED_CHARACTERS = 300_000
_BYTES_AT_ONCE = 4_000_000


def reconstruction_metrics(tokenizer: Tokenizer, corpus: Corpus) -> dict[str, float]:
    n_exact = n_spaces = n_spaces_lost = 0
    error_rates = 0.0
    for batch in batch_slices(bounds_of(corpus.text_bytes), _BYTES_AT_ONCE):
        texts = corpus[batch]
        for (document, text), ids in zip(texts.pairs(), encode_corpus(tokenizer, texts).rows(), strict=True):
            n_spaces += len(text) - sum(map(len, text.split()))
            if (returned := tokenizer.decode(ids)) == text:
                n_exact += 1
                continue
            if len(text) > MAX_ALIGNED_CHARACTERS:
                raise ValueError(
                    f"{tokenizer.name} changes a text of {len(text):,} characters (document {document}), and aligning "
                    f"takes quadratic time; for `reconstruction`, cut texts to {MAX_ALIGNED_CHARACTERS:,} characters"
                )
            edits = Levenshtein.editops(text, returned, score_hint=32)
            error_rates += len(edits) / len(text)
            n_spaces_lost += sum(edit.tag != "insert" and text[edit.src_pos] in WHITE_SPACE for edit in edits)
    return {
        "exact_match_rate": n_exact / len(corpus),
        "mean_cer": error_rates / len(corpus),
        "whitespace_fidelity": ratio(n_spaces - n_spaces_lost, n_spaces),
    }
