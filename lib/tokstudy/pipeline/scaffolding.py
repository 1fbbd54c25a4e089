"""`tokstudy new`: a copy of the notebooks, the studies and the Makefile, to edit and run."""

import re
import sys
from pathlib import Path

from tokstudy.text.opening import files_under

TEMPLATE = Path(__file__).parent.parent / "template"
_FOR_THE_SOURCE = re.compile(r"# Only for the package's own source\.\n.*?# End\.\n\n", re.DOTALL)


def new(folder: Path) -> None:
    """Nothing is written if any of its files exists."""
    folder = folder.expanduser()
    files = {file.relative_to(TEMPLATE): file.read_bytes() for file in files_under(TEMPLATE / "notebooks")}
    python = sys.executable.replace("$", r"\$$").replace("#", r"\#")
    files |= {
        Path("Makefile"): _FOR_THE_SOURCE.sub("", (TEMPLATE / "Makefile").read_text()).encode(),
        Path("python.mk"): f"# The Python in which tokstudy is installed.\nPYTHON = {python}\n".encode(),
        Path(".gitignore"): b"/python.mk\n/data/raw/\n/outputs/*\n!/outputs/published/\n.ipynb_checkpoints/\n",
    }
    for path in (folder / name for name in files):
        in_the_way = [path] if path.exists() or path.is_symlink() else [p for p in path.parents if p.is_file()]
        if in_the_way:
            raise FileExistsError(f"{in_the_way[0]} exists, so nothing was written; choose another folder")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as file:
            file.write(content)
    print(f"In {folder}, run `make quick` or `make report TEXT=path`")
