"""`python -m bench.histories`: search for a history that breaks a promise, or replay one."""

import argparse
import json
import sys
from pathlib import Path

from bench.histories.machine import replay
from bench.histories.rounds import new_stage, reduced, search_in_rounds, show


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000, help="how many histories")
    parser.add_argument("--seed", type=int, default=1, help="of the first; each next has the next")
    parser.add_argument("--workers", type=int, default=2, help="each has a server of its own")
    parser.add_argument("--longer", type=int, default=0, help="more turns and landings in each")
    parser.add_argument("--replay", type=json.loads, metavar="STEPS", help="as a failure prints")
    parser.add_argument("--reduce", action="store_true", help="with --replay: drop needless steps")
    parser.add_argument("--keep", type=Path, help="with --replay: work in this new folder")
    options = parser.parse_args()
    if not options.replay:
        return search_in_rounds(options.count, options.seed, options.workers, options.longer)
    with new_stage(options.keep) as stage:
        if failure := replay(stage, options.replay):
            show(reduced(stage, failure) if options.reduce else failure)
        else:
            print("It keeps every promise.")
    return failure is not None


if __name__ == "__main__":
    sys.exit(main())
