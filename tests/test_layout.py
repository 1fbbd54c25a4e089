"""The rules that keep the project easy to follow."""

import ast
import re
import subprocess
import sys

import nbformat
import pytest
from conftest import ROOT

from tokstudy.project import Project
from tokstudy.study_file import PARAMETERS

GUIDE = (ROOT / "docs/architecture.md").read_text()
LAYERS = re.findall(r"`(\w+)(?:/|\.py)`", "".join(re.findall(r"^\| `[^|]*", GUIDE, re.MULTILINE)))
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def test_imports_point_one_way():
    present = {path.stem for path in ROOT.glob("lib/tokstudy/[!_.]*") if path.suffix in ("", ".py")}
    assert set(LAYERS) == present - {"template"}
    for rank, layer in enumerate(LAYERS):
        files = [*ROOT.glob(f"lib/tokstudy/{layer}/*.py"), *ROOT.glob(f"lib/tokstudy/{layer}.py")]
        imported = set(re.findall(r"(?:from|import) tokstudy\.(\w+)", "".join(file.read_text() for file in files)))
        assert files
        assert imported <= set(LAYERS[: rank + 1]), layer


def test_the_public_interface_does_not_load_pytorch():
    script = "import sys; from tokstudy import *; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_both_environments_have_the_same_pytorch():
    [version] = re.findall(r'"torch==([\d.]+)"', (ROOT / "pyproject.toml").read_text())
    assert f"pytorch-cpu={version}\n" in (ROOT / "environment.yml").read_text()


@pytest.mark.parametrize("file", NOTEBOOKS, ids=lambda file: file.stem)
def test_a_notebook_is_stored_clean_and_passes_on_its_parameters(file):
    assert file.stem in Project(ROOT).stages
    code = [cell for cell in nbformat.read(file, 4).cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    assert code[0].metadata.tags == ["parameters"]
    defaults = {line.targets[0].id: ast.literal_eval(line.value) for line in ast.parse(code[0].source).body}
    assert defaults.pop("study") == "quick"
    assert not any(defaults.values())
    assert all((f"{name}={name}" if name in PARAMETERS else f'"{name}"') in code[1].source for name in defaults)
