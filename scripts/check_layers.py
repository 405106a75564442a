#!/usr/bin/env python3
"""Checks that folders include one way only. Prints each fault, and exits with 1 if there is any."""

import posixpath
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A folder may include itself and the folders of earlier entries. Folders that share an entry are independent.
TOP_LAYERS = [
    "kernels",
    "solver",
    "io",
    "distributed",
    "report",
    "instances",
    "capi python apps",
    "examples tests",
]
SOLVER_LAYERS = [
    "include",
    "elimination",
    "core",
    "modelling",
    "verify",
    "transform",
    "backend",
    "control",
    "pdhg",
    "accept",
    "interior_point",
    "finish low_rank",
    "pipeline",
    "batch conflict crossover",
    "tables",
    "derivative tensors",
]
MOST_LOOSE_SOLVER_FILES = 4

LAYERS = {"": TOP_LAYERS, "solver/": SOLVER_LAYERS}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def find_sources() -> list[str]:
    """The C++ and CUDA files that git does not ignore, as paths from the root."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing = subprocess.check_output([*command, "*.cpp", "*.hpp", "*.cu", "*.cuh", "*.c", "*.h"], cwd=ROOT)
    return sorted({path for path in listing.decode().split("\0") if (ROOT / path).is_file()})


def folder_in(parent: str, path: str) -> str | None:
    """The folder of `parent` that holds `path`, if there is one."""
    folder, slash, _ = path.removeprefix(parent).partition("/")
    return folder if path.startswith(parent) and slash else None


def layer_of(parent: str, folder: str | None) -> int | None:
    return next((i for i, entry in enumerate(LAYERS[parent]) if folder in entry.split()), None)


def may_include(source: str, header: str) -> bool:
    # Any folder of solver/ could reach any other through a header that lies directly in solver/.
    if posixpath.dirname(header) == "solver" and folder_in("solver/", source):
        return False
    for parent in LAYERS:
        ours, theirs = folder_in(parent, source), folder_in(parent, header)
        our_layer, their_layer = layer_of(parent, ours), layer_of(parent, theirs)
        if ours != theirs and our_layer is not None and their_layer is not None:
            return their_layer < our_layer
    return True


def layout_faults(sources: list[str]) -> Iterator[str]:
    for parent in LAYERS:
        for folder in sorted({folder_in(parent, path) or "" for path in sources}):
            if folder and layer_of(parent, folder) is None:
                yield f"{parent}{folder}/: this folder has no place in the order in scripts/check_layers.py"
    loose = [path for path in sources if posixpath.dirname(path) == "solver"]
    if len(loose) > MOST_LOOSE_SOLVER_FILES:
        yield f"solver/: {len(loose)} source files lie directly in it; the limit is {MOST_LOOSE_SOLVER_FILES}"


def include_faults(sources: list[str]) -> Iterator[str]:
    # A header is named from the root, or from its library's include/ if it is public.
    headers = {path: path for path in sources}
    headers |= {path.partition("/include/")[2]: path for path in sources if "/include/" in path}
    for source in sources:
        for number, line in enumerate((ROOT / source).read_text(encoding="utf-8").splitlines(), 1):
            if match := INCLUDE.match(line):
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(source), match[1]))
                header = headers.get(beside) or headers.get(match[1])
                if header and not may_include(source, header):
                    yield f"{source}:{number}: includes {header}, which is not in an earlier folder"


def main() -> int:
    sources = find_sources()
    faults = [*layout_faults(sources), *include_faults(sources)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
