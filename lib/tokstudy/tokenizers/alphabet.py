"""The byte-level alphabet of GPT-2: one printable character for each of the 256 bytes."""

_PRINTABLE = [*range(ord("!"), ord("~") + 1), *range(ord("¡"), ord("¬") + 1), *range(ord("®"), 256)]
_MOVED = sorted(set(range(256)) - set(_PRINTABLE))

BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {chr(256 + n): byte for n, byte in enumerate(_MOVED)}
ALPHABET = sorted(BYTE_OF)
_CHARACTER_OF = {byte: character for character, byte in BYTE_OF.items()}


def entry_bytes(entry: str) -> bytes:
    """The bytes of a byte-level entry. One with other characters stands for itself, as in `tokenizers`."""
    try:
        return bytes(map(BYTE_OF.__getitem__, entry))
    except KeyError:
        return entry.encode()


def byte_level_entry(surface: bytes) -> str:
    return surface.decode("latin-1").translate(_CHARACTER_OF)
