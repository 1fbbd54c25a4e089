"""The public names, which `import tokstudy` loads on first use."""

from tokstudy.evaluation import score_models
from tokstudy.forecasting.predicting import forecast
from tokstudy.lexicons.building import build_lexicon
from tokstudy.metrics.coverage import score_lexicon
from tokstudy.metrics.fairness import compare_languages, lorenz_curve
from tokstudy.metrics.measuring import measure, measure_groups, u_terms
from tokstudy.metrics.sanity import check_tokenizer
from tokstudy.reports.ranking import rank
from tokstudy.reports.tables import to_latex, update_leaderboard
from tokstudy.reports.viewer import show_tokens
from tokstudy.text.corpus import Corpus
from tokstudy.text.reading import read_corpus
from tokstudy.tokenizers.extension import extend_tokenizer
from tokstudy.tokenizers.loading import load_tokenizer
from tokstudy.tokenizers.protocol import Tokenizer
from tokstudy.tokenizers.training import train_tokenizers

__all__ = [
    "Corpus",
    "Tokenizer",
    "build_lexicon",
    "check_tokenizer",
    "compare_languages",
    "extend_tokenizer",
    "forecast",
    "load_tokenizer",
    "lorenz_curve",
    "measure",
    "measure_groups",
    "rank",
    "read_corpus",
    "score_lexicon",
    "score_models",
    "show_tokens",
    "to_latex",
    "train_tokenizers",
    "u_terms",
    "update_leaderboard",
]
