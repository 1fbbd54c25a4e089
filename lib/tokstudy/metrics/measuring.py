"""`measure`: every metric, for several tokenizers on one corpus. docs/metrics.md defines the columns."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from tokstudy.core.names import require_known
from tokstudy.core.tables import DEFINITIONS
from tokstudy.metrics import pinned
from tokstudy.metrics.arithmetic import digit_metrics, operator_metrics
from tokstudy.metrics.chunkability import LexicalDecisionSource, chunk_metrics, read_lexical_decision
from tokstudy.metrics.code import SourceFile, code_metrics, read_code
from tokstudy.metrics.counting import ID_BITS, CorpusCounts, TokenCounts, count_tokens
from tokstudy.metrics.distribution import successor_evenness
from tokstudy.metrics.fairness import ParallelSource, fairness_metrics, language_costs, main_script, read_parallel
from tokstudy.metrics.morphology import GOLD_COLUMNS, morph_metrics, read_gold
from tokstudy.metrics.published import published_metrics
from tokstudy.metrics.reconstruction import reconstruction_metrics
from tokstudy.metrics.usage import usage_metrics
from tokstudy.metrics.ustatistic import Contexts, entry_terms, u_metrics
from tokstudy.metrics.utf8 import utf8_metrics
from tokstudy.metrics.vocabulary import vocabulary_metrics
from tokstudy.text.characters import Characters
from tokstudy.text.corpus import Corpus
from tokstudy.text.reading import CorpusSource, read_corpus
from tokstudy.text.treebanks import TreebankSource
from tokstudy.tokenizers.loading import load_named
from tokstudy.tokenizers.protocol import Tokenizer

EXTRAS = ("evenness", "digits", "operators", "reconstruction", "utf8", "code")
PAPER_METRICS = """
    vocab_size n_tokens encoding_length fertility compression_ratio_global_mean avg_chars_per_token unigram_entropy
    bigrams_entropy renyi_efficiency_a_1 renyi_efficiency_a_2 renyi_efficiency_a_2_5 average_token_rank
    vocabulary_utilization type_token_ratio tokenizer_fairness_gini AUC_zipf SLOPE_zipf POWER_LAW_MAE_zipf
    leading_space_tokens_count leading_space_tokens_share used_in_merges final_tokens_count corr_chunkability_rt_mean
    corr_chunkability_rt_z corr_chunkability_accuracy macro_precision macro_recall u_mean u_median
""".split()  # noqa: SIM905
"""The 29 of Lopardo et al.; the other columns are their companions."""


def measure(
    tokenizers: Mapping[str, Any],
    corpus: CorpusSource,
    *,
    language: str | None = None,
    treebank: TreebankSource | None = None,
    lexical_decision: LexicalDecisionSource | None = None,
    parallel: ParallelSource | None = None,
    definitions: str = "corrected",
    extras: str | Collection[str] = (),
    code: Any = None,
) -> pd.DataFrame:
    """A row for each named tokenizer and a column for each metric; an undefined value is NaN.

    MorphScore needs `treebank`, chunkability `lexical_decision`, and the Gini `parallel`. Those not given
    come from the pinned sources of `language`; without it they are missing, and nothing is downloaded.
    `extras` is "all" or some of `EXTRAS`; `code` names source files to use in place of Python's own.
    """
    require_known("definitions", definitions, DEFINITIONS)
    wanted = EXTRAS if extras == "all" else [extras] if isinstance(extras, str) else extras
    wanted = {require_known("extra", extra, EXTRAS) for extra in wanted}
    loaded, text = load_named(tokenizers), read_corpus(corpus)
    gold = None if treebank is None else read_gold(treebank)
    if language is not None:
        pinned.check_language(language)
        gold = pinned.pinned_gold(language) if gold is None else gold
        lexical_decision = pinned.pinned_lexical_decision(language) if lexical_decision is None else lexical_decision
        parallel = pinned.pinned_parallel() if parallel is None else parallel
    gold = pd.DataFrame(columns=GOLD_COLUMNS) if gold is None else gold
    responses = pd.DataFrame() if lexical_decision is None else read_lexical_decision(lexical_decision)
    translations = read_parallel({} if parallel is None else parallel)
    source_files = read_code(code) if "code" in wanted or code is not None else []

    counted = CorpusCounts(text)
    terms, rows = entry_terms(loaded, counted.words()), []
    for name, tokenizer in loaded.items():
        counts = count_tokens(tokenizer, counted, orders=(2, 3) if "evenness" in wanted else (2,))
        rows.append(
            {
                "vocab_size": tokenizer.vocab_size,
                "lost_share": counts.n_lost_bytes / counted.n_non_space_bytes,
                **usage_metrics(tokenizer, counted, counts),
                **vocabulary_metrics(tokenizer),
                **u_metrics(terms[name], counts.by_id),
                **morph_metrics(tokenizer, gold),
                **chunk_metrics(tokenizer, responses),
                **fairness_metrics(language_costs(tokenizer, translations)),
                **_extras(wanted, tokenizer, counted, counts, source_files),
            }
        )
        del counts  # the pairs of a large corpus would be held twice
        if definitions == "published":
            rows[-1] |= published_metrics(tokenizer, counted, gold, responses, translations)
    return pd.DataFrame(rows, index=pd.Index(loaded, name="tokenizer"))


def _extras(
    wanted: Collection[str], tokenizer: Tokenizer, corpus: CorpusCounts, counts: TokenCounts, code: list[SourceFile]
) -> dict[str, float]:
    columns = {}
    if "evenness" in wanted:
        columns["bigram_entropy"] = successor_evenness(counts.ngrams[2], ID_BITS)
        columns["trigram_entropy"] = successor_evenness(counts.ngrams[3], ID_BITS)
    if "digits" in wanted:
        columns |= digit_metrics(tokenizer, corpus)
    if "operators" in wanted:
        columns |= operator_metrics(tokenizer, corpus)
    if "reconstruction" in wanted:
        columns |= reconstruction_metrics(tokenizer, corpus.corpus)
    if "utf8" in wanted:
        columns |= utf8_metrics(tokenizer, counts.by_id)
    return columns | (code_metrics(tokenizer, code) if code else {})


def measure_groups(
    tokenizers: Mapping[str, Any],
    corpora: Mapping[str, CorpusSource],
    groups: Mapping[str, str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """`measure` on the joined text of each group of languages: by main script, unless `groups` names each one's."""
    loaded, members = load_named(tokenizers), dict[str, list[Corpus]]()
    for language, source in corpora.items():
        corpus = read_corpus(source)
        group = main_script(corpus) if groups is None else groups[require_known("language in groups", language, groups)]
        members.setdefault(group, []).append(corpus)
    tables = {group: measure(loaded, Corpus.joined(texts), **options) for group, texts in members.items()}
    return pd.concat(tables, names=["group"])


def u_terms(strings: Sequence[str], corpus: CorpusSource) -> pd.DataFrame:
    """The U of any strings, with its two terms. A string without one has a row of NaN."""
    contexts = Contexts(Characters.of(strings, lowercase=True), CorpusCounts(read_corpus(corpus)).words())
    return contexts.terms().reindex(range(len(strings))).set_axis(list(strings))
