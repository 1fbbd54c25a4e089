"""The stems and affixes that a Hunspell dictionary lists. Its flags and rules are not interpreted."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

_ENCODING_NAMES = {"microsoft-cp1251": "cp1251", "tis620-2533": "tis-620"}
_STEM = re.compile(rb"(?:\\/|[^/\t])*")
_MORPHOLOGY = re.compile(rb" +[a-z]{2}:.*")


def read_hunspell(path: Path) -> list[str]:
    """From a `.dic` and the `.aff` beside it: stems as they stand, suffixes as `-x` and prefixes as `x-`.

    Single fields are decoded, since flags may be bytes that are not in the file's encoding.
    """
    stems, affixes = path.with_suffix(".dic"), path.with_suffix(".aff")
    if missing := [file for file in (stems, affixes) if not file.is_file()]:
        raise FileNotFoundError(f"{missing[0]}: no such file; a Hunspell dictionary is a .dic and an .aff")
    rules = [line.split() for line in _lines(affixes)]
    declared = next((rule[1].decode("latin-1") for rule in rules if rule[:1] == [b"SET"] and rule[1:]), "ISO8859-1")
    candidates = []
    for file, fields in ((stems, _stems(stems)), (affixes, _affixes(rules))):
        try:
            candidates += [field.decode(_ENCODING_NAMES.get(declared.lower(), declared)) for field in fields]
        except (UnicodeDecodeError, LookupError) as error:
            raise ValueError(f"{file} cannot be read as {declared}, which {affixes.name} declares: {error}") from None
    return candidates


def _lines(file: Path) -> list[bytes]:
    return file.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()


def _stems(file: Path) -> Iterator[bytes]:
    lines = _lines(file)
    for line in lines[1:] if lines and lines[0].strip()[:1].isdigit() else lines:
        stem = _MORPHOLOGY.sub(b"", _STEM.match(line)[0]).strip()  # type: ignore[index]
        if stem and b" " not in stem:
            yield stem.replace(b"\\/", b"/")


def _affixes(rules: list[list[bytes]]) -> Iterator[bytes]:
    for kind, _, stripped, added, *_ in (rule for rule in rules if len(rule) >= 4 and rule[0] in (b"SFX", b"PFX")):
        affix, is_header = added.partition(b"/")[0], stripped in (b"Y", b"N") and added.isdigit()
        if not is_header and affix not in (b"0", b""):
            yield b"-" + affix if kind == b"SFX" else affix + b"-"
