"""Writing files and folders so that a killed process never leaves half of one."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

PIPELINE_FILE = "notebooks/pipeline.yml"

Files = Mapping[str, bytes]
"""The content of a folder, by file name."""


def project_root(start: Path) -> Path | None:
    """The project's folder that holds `start`."""
    return next((folder for folder in (start, *start.parents) if (folder / PIPELINE_FILE).is_file()), None)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path at which to build a file or folder; it replaces `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        draft = Path(scratch, "new", target.name)
        draft.parent.mkdir()
        yield draft
        if target.is_dir():
            target.rename(Path(scratch, "old"))
        draft.replace(target)


def write_file(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_folder(folder: Path, files: Files) -> None:
    """Make `folder` hold exactly these files."""
    with replacing(folder) as draft:
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)


def read_folder(folder: Path) -> Files:
    return {file.name: file.read_bytes() for file in sorted(folder.glob("[!.]*"))}


def short_hash(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()[:16]


def copy(source: Path, target: Path) -> None:
    """Replace `target` with a copy of a file or folder."""
    with replacing(target) as draft:
        if source.is_dir():
            shutil.copytree(source, draft, ignore=shutil.ignore_patterns(".*"))
        else:
            shutil.copyfile(source, draft)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
