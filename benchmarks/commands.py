"""Times the commands and Python calls that should feel instant, in a column: python -m benchmarks.commands FOLDER

`python -m benchmarks.site_build FOLDER --weeks 52 --prepare` makes a simulated one-year column in FOLDER/52-weeks.
"""

import argparse
import resource
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.site_build import MODELS

COMMANDS = (
    *("--help", "references search nurse", "check", "status", "run --dry-run"),
    *("export tests", "export grades", "export gaps", "export words", f"compare {' '.join(MODELS)}"),
)
CALLS = (
    'ourworld.Column().table("tests")',
    'ourworld.Column().chart("nurses", "gender")',
    'ourworld.test({"woman": 8, "man": 32}, "us/chief-executives", "gender")',
)
# Prints the time of a call that a notebook makes again, on the same Column.
_AGAIN = """
import time, ourworld
column = ourworld.Column()
{call}
start = time.process_time()
{call}
print(time.process_time() - start)
"""


def run_python(column: Path, *arguments: str) -> tuple[float, str]:
    """The processor time that it took, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([sys.executable, *arguments], cwd=column, check=True, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    column, repeats = arguments.folder, range(arguments.repeats)
    for index in column.glob(".ourworld/samples-*.json"):
        index.unlink()
    print(f"status, first time in a clone: {run_python(column, '-m', 'ourworld', 'status')[0]:.2f} s")
    for command in COMMANDS:
        times = [run_python(column, "-m", "ourworld", *command.split())[0] for _ in repeats]
        print(f"{command}: {median(times):.2f} s", flush=True)
    for call in CALLS:
        runs = [
            run_python(column, "-c", _AGAIN.format(call=call.replace("ourworld.Column()", "column"))) for _ in repeats
        ]
        first, again = median(whole - float(last) for whole, last in runs), median(float(last) for _, last in runs)
        print(f"{call}: {first:.2f} s with Python's start and the imports, then {again:.2f} s", flush=True)


if __name__ == "__main__":
    main()
