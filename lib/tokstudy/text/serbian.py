"""Serbian's two alphabets, which match letter for letter but for three digraphs."""

import re

_CYRILLIC = "абвгдђежзијклљмнњопрстћуфхцчџш"
_LATIN = "a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š".split()  # noqa: SIM905
_LOWER = dict(zip(_CYRILLIC, _LATIN, strict=True))
_TO_LATIN = str.maketrans(_LOWER | {letter.upper(): latin.title() for letter, latin in _LOWER.items()})
_TO_CYRILLIC = {form(latin): letter.upper() for letter, latin in _LOWER.items() for form in (str.title, str.upper)}
_TO_CYRILLIC |= {latin: letter for letter, latin in _LOWER.items()}

_DIGRAPH_IN_CAPITALS = re.compile("[ЉЊЏ](?:(?=[Ѐ-Я])|(?<=[Ѐ-Я].)(?![а-џ]))")
_WORD = re.compile(r"[^\W\d_]+")
_LETTER = re.compile("[Ll]j|[Nn]j|[Dd]ž|LJ|NJ|DŽ|.")
# Where a prefix ends, or in a loan, the two letters are two sounds.
_FALSE_DIGRAPH = re.compile(
    r"^(?:nad|pod|od|pred)(?=ž[aeiu]?(?:iv|nj|ber|anr|al|up|el))|^in(?=je[kc])|^kon(?=ju[gn])|^i?z?van(?=je)|^tan(?=jug)",
    re.I,
)
_LOOK_ALIKES = str.maketrans("aceojpxyABCEHJKMOPTX", "асеојрхуАВСЕНЈКМОРТХ")
_MIXED_WORD = re.compile(r"\b(?=[^\W\d_]*[A-Za-z])(?=[^\W\d_]*[Ѐ-џ])[^\W\d_]+")
_SCRIPTS_TOUCH = re.compile("[A-Za-z](?:[Ѐ-џ]|(?<=[Ѐ-џ].))")


def to_latin(text: str) -> str:
    return _DIGRAPH_IN_CAPITALS.sub(lambda found: found[0].translate(_TO_LATIN).upper(), text).translate(_TO_LATIN)


def to_cyrillic(text: str) -> str:
    """A word with a letter that Serbian lacks, such as w, is foreign and stays as it is."""
    return _WORD.sub(_cyrillic_word, text)


def _cyrillic_word(word: re.Match[str]) -> str:
    cut = prefix.end() if (prefix := _FALSE_DIGRAPH.match(word[0])) else 0
    letters = _LETTER.findall(word[0][:cut]) + _LETTER.findall(word[0][cut:])
    return "".join(map(_TO_CYRILLIC.__getitem__, letters)) if _TO_CYRILLIC.keys() >= set(letters) else word[0]


def without_look_alikes(text: str) -> str:
    """Repair Cyrillic words that were typed with some Latin letters of the same shape."""

    def repaired(word: re.Match[str]) -> str:
        cyrillic = word[0].translate(_LOOK_ALIKES)
        return word[0] if re.search("[A-Za-z]", cyrillic) else cyrillic

    return _MIXED_WORD.sub(repaired, text) if _SCRIPTS_TOUCH.search(text) else text
