"""Finding a tokenizer on disk, on the Hub or in an object. No code that comes with it is ever run."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tokstudy.text.pins import fetch, pins
from tokstudy.tokenizers.formats import read_file, read_vocabulary_and_merges
from tokstudy.tokenizers.huggingface import HuggingFaceTokenizer
from tokstudy.tokenizers.protocol import Tokenizer

FILE_NAME = "tokenizer.json"
OTHER_FILES = ["*.tiktoken", "*.model", "*merges.txt", "*vocab.txt", "tokenizer.*.vocab"]
CONFIGURATIONS = ["tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"]
MAX_BYTES = 500 * 10**6
_FILE_SUFFIXES = {".json", ".txt", ".model", ".tiktoken", ".vocab"}
_COMMON_STEMS = {"tokenizer", "vocab", "merges", "spiece", "sentencepiece.bpe"}
_HUB_ID = re.compile(r"(?P<repository>\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(?P<revision>[\w./-]+))?", re.ASCII)


def load_tokenizer(source: Any, *, pattern: str | None = None) -> Any:
    """Load a Hub id (`owner/name`, `owner/name@commit`), a folder, a tokenizer's file, or a copy of an object.

    A file is a `tokenizer.json`, a SentencePiece model, `vocab.json` or `merges.txt` (or the pair of their
    paths), a WordPiece `vocab.txt`, or tiktoken's ranks. `pattern` is for the last, which hold none.
    """
    if isinstance(source, tuple | list) and len(source) == 2:
        vocabulary, merges = (Path(path).expanduser() for path in source)
        with _blaming(f"{vocabulary} with {merges}"):
            return read_vocabulary_and_merges(_name_of(vocabulary), vocabulary, merges)
    if not isinstance(source, str | os.PathLike):
        return _copy_of(source)
    if source == "":
        raise FileNotFoundError("the path is empty; name a Hub id, a file or a folder")
    path = Path(source).expanduser()
    if path.is_dir():
        return _read_folder(path.resolve().name, path, pattern)
    if path.exists():
        return _read(_name_of(path), path, pattern)
    hub_id = isinstance(source, str) and path.suffix not in _FILE_SUFFIXES and _HUB_ID.fullmatch(source)
    if not hub_id:
        raise FileNotFoundError(f"{source}: no such file or folder")
    return _read_folder(hub_id["repository"], _download(hub_id["repository"], hub_id["revision"]), pattern)


def load_named(tokenizers: Mapping[str, Any]) -> dict[str, Tokenizer]:
    if not isinstance(tokenizers, Mapping) or not tokenizers:
        raise TypeError("tokenizers must be a dict from names to tokenizers, such as {'gpt2': gpt2}")
    return {name: load_tokenizer(source) for name, source in tokenizers.items()}


def load_listed(source: str) -> tuple[str, Tokenizer]:
    """A tokenizer that a study file lists, with its name in the tables. It may be the name of a pinned file."""
    pinned = [pin for pin in pins(group="tokenizer") if Path(pin.path).name == source]
    return source.partition("@")[0], load_tokenizer(fetch(pinned)[0] if pinned else source)


def _name_of(file: Path) -> str:
    return file.absolute().parent.name if file.stem in _COMMON_STEMS else file.stem


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        try:
            return Path(hf_hub_download(repository, FILE_NAME, revision=revision)).parent
        except RemoteEntryNotFoundError:
            wanted = [*OTHER_FILES, *CONFIGURATIONS, "*vocab.json", "config.json"]
            return Path(snapshot_download(repository, revision=revision, allow_patterns=wanted, ignore_patterns="*/*"))
    except Exception as error:  # the Hub's and the HTTP client's errors share no base
        cause = str(error).strip().partition("\n")[0]
        raise FileNotFoundError(
            f"{repository} is no file or folder here, and could not be fetched from the Hub: {cause}"
        ) from error


def _read_folder(name: str, folder: Path, pattern: str | None) -> Tokenizer:
    if (folder / FILE_NAME).exists():
        return _read(name, folder / FILE_NAME, pattern)
    files = [file for kind in OTHER_FILES for file in sorted(folder.glob(kind)) if not file.name.startswith(".")]
    if not files:
        raise FileNotFoundError(f"{folder} holds no tokenizer: no {FILE_NAME}, {', '.join(OTHER_FILES)}")
    if any((folder / configuration).exists() for configuration in CONFIGURATIONS):
        # These can change the casing, the added entries and the ids, in ways that only `transformers` knows.
        from transformers import AutoTokenizer

        with _blaming(f"{folder}, which has no {FILE_NAME},"):
            return _copy_of(AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True), name)
    if len(files) > 1:
        raise ValueError(f"{folder} holds several tokenizers ({', '.join(f.name for f in files)}); name one file")
    return _read(name, files[0], pattern)


def _read(name: str, file: Path, pattern: str | None) -> Tokenizer:
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"{file} is over {MAX_BYTES:,} bytes, too large to be a tokenizer")
    with _blaming(str(file)):
        return read_file(name, file, pattern)


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise FileNotFoundError(f"{error.filename}: no such file, and {source} needs it") from None
    except Exception as error:  # the libraries raise bare Exception
        raise ValueError(f"{source} cannot be read as a tokenizer: {error}") from error


def _copy_of(held: Any, name: str | None = None) -> Tokenizer:
    if isinstance(held, Tokenizer):
        return held
    name = name or getattr(held, "name_or_path", None) or getattr(held, "name", None) or type(held).__name__
    backend = getattr(held, "backend_tokenizer", held)
    with _blaming(name):
        if hasattr(backend, "to_str"):
            return HuggingFaceTokenizer.from_json(name, backend.to_str())
        if hasattr(held, "serialized_model_proto"):
            from tokstudy.tokenizers.sentencepiece_model import SentencePieceTokenizer

            return SentencePieceTokenizer(name, held.serialized_model_proto())
        if hasattr(held, "_mergeable_ranks"):  # tiktoken's own guide to extending an encoding reads these
            from tokstudy.tokenizers.tiktoken_ranks import TiktokenTokenizer

            return TiktokenTokenizer(name, held._mergeable_ranks, held._pat_str, held._special_tokens)
    raise TypeError(
        f"a {type(held).__name__} is no tokenizer that can be read; pass a Hub id, a path, a fast `transformers` "
        "tokenizer, or one from `tokenizers`, `sentencepiece` or `tiktoken`"
    )
