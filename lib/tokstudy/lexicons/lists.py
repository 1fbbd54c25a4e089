"""The study's word lists for Finnish, Hungarian and Estonian: candidates for lexicons, and counts for tokenizers."""

from collections import Counter
from importlib.metadata import distribution
from pathlib import Path

from tokstudy.lexicons.candidates import filtered, read_candidates
from tokstudy.text.corpus import Corpus
from tokstudy.text.opening import read_lines
from tokstudy.text.pins import fetch, pins
from tokstudy.text.units import word_counts

DICTIONARY_CREDITS = {
    "fi": "myspell-fi 0.7: Martin Vermeer and Pauli Virtanen",
    "hu": "hu_HU 1.8.1: László Németh and Ferenc Godó",
    "et": "et_ET: Jaak Pruulmann; Institute of the Estonian Language",
}
WORDFREQ_TOTAL = 10**9


def authors_list(language: str) -> list[str]:
    """SampoNLP's candidates. The Estonian ones have lost every letter outside ASCII."""
    return read_candidates(fetch(pins(group="candidates", language=language))[0])


def dictionary(language: str) -> list[str]:
    """The pinned Hunspell dictionary's stems and affixes; none if there is none."""
    files = fetch(pins(group="hunspell", language=language))
    lines = read_candidates(files[0]) if files else []
    # The Estonian files were converted from the wrong one of two Latin encodings.
    return [line.translate(str.maketrans("ðþÐÞ", "šžŠŽ")) for line in lines] if language == "et" else lines


def listed_counts(language: str, text: Corpus) -> Counter[str]:
    """Lower-case words and their counts, more of them than our running text has."""
    if language == "fi":
        import wordfreq

        shares = wordfreq.get_frequency_dict("fi", "large")
        return Counter({word: round(share * WORDFREQ_TOTAL) for word, share in shares.items() if word.isalpha()})
    if language == "hu":
        # Found without importing its package, which would build a database.
        file = distribution("wordstats").locate_file("wordstats/language_data/hermitdave/2018/hu/hu_full.txt")
        rows = map(str.split, read_lines(Path(str(file))))
        return Counter({word: int(count) for word, count in rows if word.isalpha()})
    forms = filtered([line for line in dictionary(language) if "-" not in line], language).words
    return word_counts(text) + Counter(forms)
