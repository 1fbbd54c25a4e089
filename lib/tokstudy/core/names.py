"""Messages for names that are not among the valid ones."""

from collections.abc import Collection
from difflib import get_close_matches


def unknown_name(kind: str, name: object, valid: Collection[str]) -> str:
    """Say that `name` is no valid `kind`, with the nearest valid one."""
    by_lowercase = {option.lower(): option for option in valid}
    nearest = get_close_matches(str(name).lower(), by_lowercase, n=1, cutoff=0)
    hint = f"; the nearest is {by_lowercase[nearest[0]]!r}" if nearest else ""
    choices = f" (valid: {', '.join(valid)})" if 1 < len(valid) <= 10 else ""
    return f"unknown {kind} {name!r}{hint}{choices}"


def require_known(kind: str, name: str, valid: Collection[str]) -> str:
    if name not in valid:
        raise ValueError(unknown_name(kind, name, valid))
    return name
