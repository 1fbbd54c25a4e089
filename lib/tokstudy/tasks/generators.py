"""Minimal pairs made by rule, for languages that have no published ones. Nobody has checked them one by one."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import regex

from tokstudy.tasks.readers import Rows
from tokstudy.text.serbian import to_cyrillic
from tokstudy.text.treebanks import Word, sentences

MIN_WORD_BYTES = 6
SENTENCE_WORDS = range(4, 31)
_OTHER_NUMBER = {"Sing": "Plur", "Plur": "Sing"}
_WORD = regex.compile(r"[\p{L}\p{M}]+")


def agreement(files: Sequence[Path], language: str) -> Rows:
    """A treebank's sentence, and the same with a verb in the other number than its subject.

    The other form must be attested with the same lemma and otherwise the same features, and never in the
    verb's own number. Singular and plural verbs are equally many, so preferring the commoner earns nothing.
    """
    treebank = [sentence for file in files for sentence in sentences(file)]
    forms: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for word in (word for _, words in treebank for word in words):
        forms[word.lemma, word.upos, word.features][word.form.lower()] += 1

    pairs: dict[str, list[dict[str, str]]] = {number: [] for number in _OTHER_NUMBER}
    spell = to_cyrillic if language == "sr" else str
    for text, words in treebank:
        found = {}
        for verb in _agreeing_verbs(words):
            number = _number(verb)
            other = verb.features.replace(f"Number={number}", f"Number={_OTHER_NUMBER[number]}")
            wrong = [form for form, _ in forms[verb.lemma, verb.upos, other].most_common()]
            wrong = [form for form in wrong if form not in forms[verb.lemma, verb.upos, verb.features]]
            around = regex.split(rf"(?<![\w\u200c]){regex.escape(verb.form)}(?![\w\u200c])", text)
            if wrong and "_" not in wrong[0] and len(around) == 2 and verb.form == verb.form.lower():
                found[number] = {"good": spell(text), "bad": spell(wrong[0].join(around))}
        if number := max(found, key="Plur".__eq__, default=""):
            pairs[number].append(found[number])
    for singular, plural in zip(*pairs.values(), strict=False):
        yield from (singular, plural)


def _number(word: Word) -> str:
    return dict(feature.partition("=")[::2] for feature in word.features.split("|")).get("Number", "")


def _agreeing_verbs(words: list[Word]) -> list[Word]:
    """The heads of subjects, and their auxiliaries, that have the subject's number. A joined subject is left out."""
    verbs = []
    for place, subject in enumerate(words, 1):
        is_joined = any(word.head == place and word.relation == "conj" for word in words)
        if subject.relation.startswith("nsubj") and _number(subject) in _OTHER_NUMBER and not is_joined:
            helpers = [word for word in words if word.head == subject.head and word.upos == "AUX"]
            clause = [word for word in (words[subject.head - 1], *helpers) if word.upos in ("VERB", "AUX")]
            verbs += [word for word in clause if _number(word) == _number(subject)]
    return verbs


def word_order(texts: Sequence[str]) -> Rows:
    """A sentence, and the same with two neighbouring words inside it exchanged. A few of those are grammatical."""
    choose = random.Random(0).choice
    for sentence in dict.fromkeys(part for text in texts for part in regex.split(r"(?<=[.!?።]) ", text)):
        words = sentence.split()
        is_plain = [bool(_WORD.fullmatch(word)) for word in words]
        places = [i for i in range(1, len(words) - 2) if is_plain[i] and is_plain[i + 1] and words[i] != words[i + 1]]
        if places and len(words) in SENTENCE_WORDS:
            yield {"good": " ".join(words), "bad": " ".join(_exchanged(words, choose(places)))}


def misspelling(words: Sequence[str]) -> Rows:
    """A word, and the same with two neighbouring letters exchanged so that it is none of the words."""
    choose, known = random.Random(0).choice, {word.lower() for word in words}
    for letters in _long_words(words):
        wrong = ["".join(_exchanged(letters, place)) for place in range(len(letters) - 1)]
        if wrong := [word for word in wrong if word not in known]:
            yield {"word": "".join(letters), "misspelled": choose(wrong)}


def spelling_out(words: Sequence[str]) -> Rows:
    """A word's letters with spaces between them, against those of another word that is as long."""
    by_length = defaultdict(list)
    for letters in _long_words(words):
        by_length[len(letters), len("".join(letters).encode())].append(letters)
    for alike in by_length.values():
        random.Random(0).shuffle(alike)
        for letters, other in zip(alike[1:], alike, strict=False):
            yield {"word": "".join(letters), "letters": " ".join(letters), "other_letters": " ".join(other)}


def _long_words(words: Sequence[str]) -> list[list[str]]:
    """The distinct words without capitals, as letters with their marks."""
    plain = {word for word in words if _WORD.fullmatch(word) and word == word.lower()}
    return [regex.findall(r"\X", word) for word in sorted(plain) if len(word.encode()) >= MIN_WORD_BYTES]


def _exchanged(parts: list[str], place: int) -> list[str]:
    return [*parts[:place], parts[place + 1], parts[place], *parts[place + 2 :]]


GENERATORS = {generator.__name__: generator for generator in (word_order, misspelling, spelling_out)}
