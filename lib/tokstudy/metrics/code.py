"""How a tokenizer's cuts line up with the syntax trees of source code."""

import re
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tokstudy.metrics.boundaries import Boundaries
from tokstudy.metrics.distribution import spearman
from tokstudy.text.opening import as_paths, files_under, read_lines
from tokstudy.tokenizers.protocol import Tokenizer

SUFFIXES = {
    "bash": ".sh .bash",
    "c": ".c .h",
    "c_sharp": ".cs",
    "cpp": ".cpp .cc .cxx .hpp",
    "go": ".go",
    "haskell": ".hs",
    "java": ".java",
    "javascript": ".js .mjs .cjs .jsx",
    "kotlin": ".kt .kts",
    "lua": ".lua",
    "perl": ".pl .pm",
    "php": ".php",
    "python": ".py",
    "ruby": ".rb",
    "rust": ".rs",
    "scala": ".scala",
    "swift": ".swift",
    "typescript": ".ts",
}
LANGUAGE_OF = {suffix: language for language, suffixes in SUFFIXES.items() for suffix in suffixes.split()}
KINDS = ("identifier", "keyword", "operator", "delimiter", "literal", "comment")
STANDARD_MODULES = "argparse configparser dataclasses difflib fractions functools shutil statistics tarfile textwrap"
MAX_BYTES = 50_000_000
_IDENTIFIER = re.compile(r"identifier|^(name|word|constant|varname|bareword|constructor)$|variable")
_INDENTATION = re.compile(rb"^[ \t]*(?=\S)", re.MULTILINE)


@dataclass(frozen=True)
class SourceFile:
    text: str
    leaves: list[tuple[str, int, int]]
    """The kind and the span in bytes of each leaf of its syntax tree."""


def read_code(source: Any = None) -> list[SourceFile]:
    """Files or folders of code; by default, ten modules of this Python's standard library."""
    if source is None:
        source = [Path(sysconfig.get_path("stdlib"), f"{module}.py") for module in STANDARD_MODULES.split()]
    roots = as_paths(source)
    files = [file for root in roots for file in files_under(root) if file.suffix.lower() in LANGUAGE_OF]
    if not files:
        raise ValueError(f"{roots[0]} holds no source code: no file ends in {' '.join(LANGUAGE_OF)}")
    if (n_bytes := sum(file.stat().st_size for file in files)) > MAX_BYTES:
        raise ValueError(f"{roots[0]} holds {n_bytes:,} bytes of code, over the limit of {MAX_BYTES:,}; use a sample")
    return [parse_code("\n".join(read_lines(file)) + "\n", LANGUAGE_OF[file.suffix.lower()]) for file in files]


def parse_code(text: str, language: str) -> SourceFile:
    return SourceFile(text, list(_leaves(_parser(language).parse(text.encode()).root_node)))


@cache
def _parser(language: str) -> Any:
    from tree_sitter import Language, Parser

    try:
        grammar = import_module(f"tree_sitter_{language}")
    except ModuleNotFoundError:
        wheel = f"tree-sitter-{language.replace('_', '-')}"
        raise ModuleNotFoundError(f"{language} code needs its grammar: pip install {wheel}") from None
    return Parser(Language((getattr(grammar, f"language_{language}", None) or grammar.language)()))


def _leaves(root: Any) -> Iterator[tuple[str, int, int]]:
    """A string or a comment is one leaf. What the parser could not read is left out."""
    waiting = list(root.children)
    while waiting:
        node = waiting.pop()
        if node.is_error or not node.text.strip():
            continue
        if node.child_count and not re.search("comment|string(_literal)?$", node.type):
            waiting += node.children
        else:
            yield _kind(node), node.start_byte, node.end_byte


def _kind(leaf: Any) -> str:
    if leaf.is_named:
        if "comment" in leaf.type:
            return "comment"
        if _IDENTIFIER.search(leaf.type):
            return "identifier"
        if not re.search("type|modifier|specifier|operator", leaf.type):
            return "literal"
    if re.search(rb"[A-Za-z]", leaf.text):
        return "keyword"
    return "operator" if leaf.text.strip(b"()[]{},;:.'\"`") else "delimiter"


def code_metrics(tokenizer: Tokenizer, files: list[SourceFile]) -> dict[str, float]:
    rows, indents = [], list[tuple[int, int]]()
    for file in files:
        boundaries = Boundaries(tokenizer, file.text)
        for kind, start, end in file.leaves:
            n_tokens = len(boundaries.cuts_inside(start, end)) + 1 if kind == "identifier" else 0
            rows.append((kind, boundaries.isolates(start, end), n_tokens))
        indents += _indents(file, boundaries)
    leaves = pd.DataFrame(rows, columns=["kind", "aligned", "n_tokens"]).astype({"aligned": float, "n_tokens": float})
    by_kind, identifiers = leaves.groupby("kind")["aligned"].mean(), leaves.query("kind == 'identifier'")["n_tokens"]
    return {
        "ast_alignment": leaves["aligned"].mean(),
        **{f"ast_alignment_{kind}": share for kind, share in by_kind.reindex(KINDS).items()},
        "identifier_fragmentation": (identifiers > 1).mean(),
        "tokens_per_identifier": identifiers.mean(),
        "indentation_spearman": spearman(*np.array(indents).reshape(-1, 2).T),
    }


def _indents(file: SourceFile, boundaries: Boundaries) -> Iterator[tuple[int, int]]:
    """For each line that starts with a leaf: its depth, and the tokens of white space that end in its indentation."""
    leaf_starts, widths = {start for _, start, _ in file.leaves}, [0]
    ends = boundaries.spans[boundaries.spans[:, 1] > boundaries.spans[:, 0], 1]
    for indent in _INDENTATION.finditer(file.text.encode()):
        if indent.end() in leaf_starts:
            width = len(indent[0].expandtabs())
            widths = [*(outer for outer in widths if outer < width), width]
            before, through = np.searchsorted(ends, indent.span(), side="right")
            yield len(widths) - 1, through - before
