"""Print the table. Both sides get one core and the settings of the study's workers."""

import argparse
import os
import subprocess
import sys
from importlib import import_module

from bench.report import HEADER
from tokstudy.core.parallel import KEEP_FREED_MEMORY, ONE_THREAD

STAGES = ["vocabularies", "metrics", "sweep", "lexicons", "models", "scoring", "forecast"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", nargs="?", choices=STAGES)
    stage = parser.parse_args().stage
    environment = (
        ONE_THREAD | KEEP_FREED_MEMORY | {"TRANSFORMERS_VERBOSITY": "error", "TOKENIZERS_PARALLELISM": "false"}
    )
    if not environment.items() <= os.environ.items():  # they are read when a process starts
        sys.exit(subprocess.call([sys.executable, "-m", "bench", *sys.argv[1:]], env=os.environ | environment))
    print(HEADER)
    for name in [stage] if stage else STAGES:
        for line in import_module(f"bench.{name}").lines():
            print(line, flush=True)


if __name__ == "__main__":
    main()
