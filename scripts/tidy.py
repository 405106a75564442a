#!/usr/bin/env python3
"""Runs clang-tidy on the C++ sources, or on those under the given paths, after `cmake --preset tidy`.

Most of clang-tidy's time goes to the headers of other libraries, so the sources of each of the build's unity
files are checked together. Their text is joined rather than included, because some checks look only at the
main file. Clang cannot parse the .cu files of a toolkit newer than itself. They are left out, and the headers
that they share with C++ sources are checked through those.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-tidy"
# Release 22 does not search the system's headers for findings, which makes it four times as fast as 14.
CLANG_TIDY = shutil.which("clang-tidy-22") or "clang-tidy"

# In joined text, a use in one source would hide that another source's using-declaration is unused.
USING_CHECK = "-*,misc-unused-using-decls"
USING_DECLARATION = re.compile(r"\busing\s+(?!namespace\b)[\w:]*::[^;=]*;")


@dataclass
class Job:
    sources: list[Path]
    flags: list[str]
    checks: str = ""  # changes to the list in .clang-tidy


def read_jobs(paths: list[Path]) -> list[Job]:
    jobs = []
    seen: set[Path] = set()
    every_flag: set[str] = set()
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        sources = [file]
        if file.parent.name in ("halcone-unity", "Unity"):
            sources = [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]
        sources = [
            source
            for source in sources
            if source.suffix == ".cpp" and source not in seen and any(map(source.is_relative_to, paths))
        ]
        seen.update(sources)
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags = words[1 : words.index("-o")]
        if file.suffix != ".cu":
            every_flag.update(word for word in words if word.startswith(("-I", "-DHALCONE", "-isystem")))
        if sources:
            jobs.append(Job(sources, flags))
        if len(sources) > 1:
            jobs += [Job([s], flags, USING_CHECK) for s in sources if USING_DECLARATION.search(s.read_text())]
    # The build leaves out stand-ins such as no_cuda.cpp, the fuzzer, and the programs of the package test.
    tracked = subprocess.check_output(["git", "ls-files", "*.cpp"], cwd=ROOT, text=True).splitlines()
    flags = ["-std=c++20", "-DHALCONE_FUZZ=fuzz_mps", *sorted(every_flag)]
    for source in (ROOT / name for name in tracked):
        if source not in seen and any(map(source.is_relative_to, paths)):
            jobs.append(Job([source], flags))
    # The longest go first, so that the cores finish together.
    return sorted(jobs, key=lambda job: -sum(source.stat().st_size for source in job.sources))


def run(job: Job) -> bool:
    """Prints the job's findings at their places in the sources, and returns whether it passed."""
    lines: list[str] = []
    places: list[str] = []
    for source in job.sources:
        text = source.read_text().removesuffix("\n").split("\n")
        lines += text
        places += [f"{source}:{number}" for number in range(1, len(text) + 1)]
    folders = [f"-iquote{folder}" for folder in sorted({source.parent for source in job.sources})]

    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=BUILD) as joined:
        print(*lines, sep="\n", file=joined, flush=True)
        command = [CLANG_TIDY, "--quiet", f"--checks={job.checks}", joined.name, "--", *job.flags, *folders]
        result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True, check=False)
    output = result.stdout + (result.stderr if result.returncode else "")
    output = re.sub(re.escape(joined.name) + r":(\d+)", lambda match: places[int(match[1]) - 1], output)
    print(output.replace(joined.name, " + ".join(source.name for source in job.sources)), end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    if not (BUILD / "compile_commands.json").exists():
        parser.error("run `cmake --preset tidy` first")
    jobs = read_jobs([path.resolve() for path in arguments.paths])
    if not jobs:
        parser.error("the build has no C++ source under those paths")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(pool.map(run, jobs)).count(False)
    print(f"clang-tidy: {len({s for job in jobs for s in job.sources})} sources, {failures} failed runs")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
