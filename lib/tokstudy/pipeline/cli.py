"""The `tokstudy` command, which the Makefile's recipes call."""

import argparse
import sys
from pathlib import Path

from tokstudy.core.files import remove
from tokstudy.pipeline.planning import clear, plan
from tokstudy.pipeline.publishing import publish, reuse
from tokstudy.pipeline.reporting import report
from tokstudy.pipeline.verifying import verify
from tokstudy.project import PUBLISHED, Outputs, Project


def _execute(outputs: Outputs, notebook: str) -> None:
    from tokstudy.pipeline.execution import execute

    execute(outputs, notebook)


def _site(outputs: Outputs) -> None:
    from tokstudy.pipeline.site import build_site

    # Whatever has not finished is out of date, and must not reach the joined tables.
    for notebook in set(outputs.project.stages) - set(outputs.finished()):
        clear(outputs, notebook)
    outputs.tables.join()
    build_site(outputs)


def _published_site() -> None:
    from tokstudy.pipeline.site import build_site

    build_site(Project.find().outputs(PUBLISHED))


def _clean(outputs: Outputs) -> None:
    remove(outputs.folder)


def _new(folder: Path) -> None:
    from tokstudy.pipeline.scaffolding import new

    new(folder)


def _data() -> None:
    from tokstudy.text.pins import all_pins, download_folder, fetch

    print(f"{len(fetch(all_pins()))} files are in {download_folder()}, each with the right hash")


def _listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tokstudy", description="`new` starts a project. The others are the steps behind its `make`."
    )
    commands = parser.add_subparsers(required=True)
    added = {}
    for name, action, summary in (
        ("plan", plan, "check a study, and write its prerequisites for make"),
        ("execute", _execute, "execute one notebook"),
        ("site", _site, "join the tables and render the executed notebooks"),
        ("publish", publish, "copy the results to outputs/published"),
        ("reuse", reuse, "start from the published results"),
        ("verify", verify, "compare the tables with the published ones"),
        ("clean", _clean, "delete a study's outputs and its cache"),
    ):
        added[name] = commands.add_parser(name, help=summary)
        added[name].add_argument("study")
        added[name].set_defaults(action=action)
    for name in ("plan", "verify"):
        added[name].add_argument("--notebooks", dest="wanted", type=_listed, default=[])
        added[name].add_argument("--languages", type=_listed, default=[])
    added["plan"].add_argument("--variables", type=str.split, default=[])
    added["plan"].add_argument("--whole", action="store_true")
    added["execute"].add_argument("notebook")
    commands.add_parser("published-site", help="render outputs/published").set_defaults(action=_published_site)
    commands.add_parser("data", help="download the pinned sources").set_defaults(action=_data)
    for_text = commands.add_parser("report", help="recommend a tokenizer for the text that $TEXT names")
    for_text.add_argument("--variables", type=str.split, default=[])
    for_text.set_defaults(action=report)
    laying_out = commands.add_parser("new", help="lay out the notebooks, studies and Makefile in a folder")
    laying_out.add_argument("folder", type=Path)
    laying_out.set_defaults(action=_new)
    return parser


def main() -> None:
    arguments = vars(_parser().parse_args())
    try:
        if "study" in arguments:
            project, study = Project.find(), arguments.pop("study")
            project.study_file(study)
            arguments["outputs"] = project.outputs(study)
        arguments.pop("action")(**arguments)
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")
