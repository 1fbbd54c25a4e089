"""A scratch copy of the project, driven through make as a user would drive it."""

import os
import shutil
import subprocess
import sys

from conftest import ROOT


def copy_project(folder):
    shutil.copy(ROOT / "Makefile", folder)
    shutil.copytree(ROOT / "notebooks", folder / "notebooks")
    (folder / "lib").mkdir()
    return folder


def start_make(project, *arguments):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
    return subprocess.Popen(
        ["make", f"PYTHON={sys.executable}", *arguments],
        cwd=project,
        env=inherited,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


def make(project, *arguments, succeeds=True):
    process = start_make(project, *arguments)
    printed, _ = process.communicate(timeout=900)
    assert (process.returncode == 0) == succeeds, printed
    return printed
