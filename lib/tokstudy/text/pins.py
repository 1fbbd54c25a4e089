"""Files pinned by commit and hash (`sources.tsv`), downloaded from GitHub once and checked at each use."""

import csv
import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from tokstudy.core.files import project_root

BASE_URL = "https://raw.githubusercontent.com/"
FOLDER_VARIABLE = "TOKSTUDY_DATA"
RETRIES = 3
CONNECTIONS = 4


@dataclass(frozen=True)
class Pin:
    group: str
    language: str
    owner: str
    repo: str
    commit: str
    path: str
    bytes: str
    sha256: str
    licence: str

    @property
    def name(self) -> str:
        """Its place in the download folder, and on GitHub."""
        return f"{self.owner}/{self.repo}/{self.commit}/{self.path}"


@cache
def all_pins() -> tuple[Pin, ...]:
    with Path(__file__).with_name("sources.tsv").open(encoding="utf-8", newline="") as lines:
        return tuple(Pin(**row) for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def pins(**wanted: str) -> list[Pin]:
    """The pins with these values, such as `group="ud", language="fi"`."""
    return [pin for pin in all_pins() if wanted.items() <= vars(pin).items()]


def download_folder() -> Path:
    """`$TOKSTUDY_DATA`, or else the project's `data/raw`, or else the user's cache."""
    import pooch

    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen).expanduser()
    root = project_root(Path.cwd()) or project_root(Path(__file__))
    return root / "data/raw" if root else pooch.os_cache("tokstudy")


def fetch(wanted: Sequence[Pin]) -> list[Path]:
    """The files, each with the right hash. One that is missing, cut off or corrupt is downloaded."""
    import pooch

    folder = download_folder()
    store = pooch.create(
        folder,
        BASE_URL,
        registry={pin.name: f"sha256:{pin.sha256}" for pin in wanted},
        urls={pin.name: BASE_URL + quote(pin.name) for pin in wanted},
        retry_if_failed=RETRIES,
    )
    pooch.get_logger().setLevel(logging.WARNING)
    total = sum(int(pin.bytes) for pin in wanted)

    def one(pin: Pin) -> Path:
        try:
            (folder / pin.name).parent.mkdir(parents=True, exist_ok=True)  # pooch's threads would race for it
            path = store.fetch(pin.name, downloader=pooch.HTTPDownloader(chunk_size=2**16))
        except (OSError, ValueError) as error:
            raise OSError(
                f"could not get {store.get_url(pin.name)}: {error}\n"
                f"Run again to go on from here, or put the file at {folder / pin.name}"
            ) from None
        progress.update(int(pin.bytes))
        return Path(path)

    with (
        tqdm(desc="sources", total=total, unit="B", unit_scale=True, ncols=80, delay=2) as progress,
        ThreadPoolExecutor(CONNECTIONS) as pool,
    ):
        return list(pool.map(one, wanted))
