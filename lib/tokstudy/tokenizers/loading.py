"""Loading a tokenizer from the Hub or from disk. Only `tokenizer.json` is read, so no code runs."""

import os
import re
from pathlib import Path

from tokstudy.tokenizers.huggingface import HuggingFaceTokenizer

FILE_NAME = "tokenizer.json"
MAX_BYTES = 500 * 10**6
_HUB_ID = re.compile(r"(?P<repository>\w[\w.-]*(?:/\w[\w.-]*)?)(?:@(?P<revision>[\w./-]+))?", re.ASCII)


def load_tokenizer(source: str | os.PathLike[str]) -> HuggingFaceTokenizer:
    """Load from a `tokenizer.json`, a folder that holds one, or a Hub id (`owner/name`, `owner/name@commit`)."""
    path = Path(source).expanduser()
    if path.is_dir():
        return _read(path.resolve().name, path / FILE_NAME)
    if path.exists():
        return _read(path.resolve().parent.name if path.name == FILE_NAME else path.stem, path)
    hub_id = isinstance(source, str) and path.suffix != ".json" and _HUB_ID.fullmatch(source)
    if not hub_id:
        raise FileNotFoundError(f"{source}: no such file or folder")
    return _read(hub_id["repository"], _download(hub_id["repository"], hub_id["revision"]))


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, FILE_NAME, revision=revision))
    except Exception as error:  # the Hub's and the HTTP client's errors share no base
        cause = str(error).strip().partition("\n")[0]
        raise FileNotFoundError(
            f"{repository} is no file or folder here, and its {FILE_NAME} could not be fetched from the Hub: {cause}"
        ) from error


def _read(name: str, file: Path) -> HuggingFaceTokenizer:
    if not file.is_file():
        raise FileNotFoundError(f"{file}: no such file; a tokenizer's folder must hold {FILE_NAME}")
    if file.stat().st_size > MAX_BYTES:
        raise ValueError(f"{file} is over {MAX_BYTES:,} bytes, too large to be a {FILE_NAME}")
    try:
        return HuggingFaceTokenizer.from_json(name, file.read_text(encoding="utf-8-sig"))
    except Exception as error:  # the library raises bare Exception
        raise ValueError(f"{file} is not a valid {FILE_NAME}: {error}") from error
