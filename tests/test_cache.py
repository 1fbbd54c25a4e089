import ast
import importlib
import inspect
import os
from collections import deque
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

from tokstudy import read_corpus, steps
from tokstudy.core.cache import Cache, Step, step
from tokstudy.core.files import replacing, write_folder
from tokstudy.core.parallel import run_jobs
from tokstudy.core.tables import Tables, read_csv
from tokstudy.models.recipe import Recipe


@pytest.fixture
def inverse():
    @step(modules=[], libraries=[])
    def inverse(x):
        return {"result": f"{1 / x}".encode(), "stamp": os.urandom(8)}

    return inverse


def test_only_missing_jobs_run_and_a_failure_loses_no_other_result(inverse, tmp_path):
    cache = Cache(tmp_path, workers=1)
    with pytest.raises(ZeroDivisionError):
        cache.run(inverse, {x: {"x": x} for x in (0, 2)})
    [stamp] = [file.read_bytes() for file in tmp_path.glob("inverse/*/stamp")]
    folders = cache.run(inverse, {x: {"x": x} for x in (2, 4)})
    assert (folders[2] / "stamp").read_bytes() == stamp
    assert [(folder / "result").read_text() for folder in folders.values()] == ["0.5", "0.25"]


def test_workers_encode_after_the_parent_has_encoded_in_parallel(ours, english, monkeypatch):
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "true")
    environment, expected = dict(os.environ), len(ours["bpe-words"].encode(english).ids)

    def count(tokenizer):
        import torch

        return len(tokenizer.encode(english).ids), torch.get_num_threads()

    jobs = {job: {"tokenizer": ours["bpe-words"]} for job in "ab"}
    assert dict(run_jobs(count, deque(jobs.items()), 2)) == dict.fromkeys("ab", (expected, 1))
    assert os.environ == environment


def test_keys_follow_content_and_parameters(inverse, ours):
    inputs = {"corpus": read_corpus(["a", "b"]), "recipe": Recipe(), "tokenizer": ours["bytes"], "file": b"1"}
    changes = {
        "corpus": read_corpus(["ab"]),
        "recipe": Recipe(steps=1),
        "tokenizer": ours["bpe-words"],
        "file": b"2",
    }
    assert inverse.key(inputs) == inverse.key(inputs | {"corpus": read_corpus(["a", "b"])})
    assert len({inverse.key(inputs), *(inverse.key(inputs | {name: new}) for name, new in changes.items())}) == 5
    with pytest.raises(TypeError, match="fingerprint"):
        inverse.key({"path": Path()})


def test_keys_follow_declared_code_only(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("declared_module", "other_module"):
        (tmp_path / f"{name}.py").write_text("")
    importlib.invalidate_caches()

    def work():
        return {}

    declare = step(["declared_module"], libraries=[])
    first = declare(work)
    (tmp_path / "other_module.py").write_text("edited = True")
    assert declare(work).key({}) == first.key({})
    (tmp_path / "declared_module.py").write_text("edited = True")
    assert declare(work).key({}) != first.key({})
    with pytest.raises(RuntimeError, match="restart the kernel"):
        first()


def our_imports(source):
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    for node in nodes:
        if node.module.startswith("tokstudy"):
            is_package = find_spec(node.module).submodule_search_locations
            yield from [f"{node.module}.{name.name}" for name in node.names] if is_package else [node.module]


@pytest.mark.parametrize("name", [name for name, value in vars(steps).items() if isinstance(value, Step)])
def test_each_step_declares_all_that_it_imports(name):
    declared = getattr(steps, name)
    sources = [
        inspect.getsource(declared.function),
        *(Path(find_spec(m).origin).read_text() for m in declared.modules),
    ]
    # These change no result: a step is given its text already read, and `core` is plumbing.
    used = {
        m
        for source in sources
        for m in our_imports(source)
        if not m.startswith(("tokstudy.core", "tokstudy.text.reading", "tokstudy.text.opening"))
    }
    assert used <= set(declared.modules)


def test_a_failed_write_leaves_the_old_folder_whole(tmp_path):
    write_folder(tmp_path / "it", {"old": b"1"})
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "it") as draft:
        draft.mkdir()
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.rglob("*")] == ["it", "old"]
    write_folder(tmp_path / "it", {"new": b"2"})
    assert [path.name for path in tmp_path.rglob("*")] == ["it", "new"]


def test_parts_are_joined_in_order_and_unchanged(tmp_path):
    tables = Tables(tmp_path)
    tables.write("words", "02_b", pd.DataFrame({"word": ["null"], "share": [0.1 + 0.2]}))
    tables.write("words", "01_a", pd.DataFrame({"word": ["nan"], "count": [3], "share": [None]}))
    tables.join()
    assert (tmp_path / "words.csv").read_text() == "word,count,share\nnan,3,\nnull,,0.30000000000000004\n"
    assert read_csv(tmp_path / "words.csv")["word"].tolist() == ["nan", "null"]
    with pytest.raises(ValueError, match="needs the columns suite"):
        tables.write("scores", "01_a", pd.DataFrame({"score": [1]}))
