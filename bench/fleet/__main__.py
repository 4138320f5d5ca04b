"""`python -m bench.fleet`: prints its counts as JSON, and fails if anything went wrong."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from bench.fleet.drill import Drill
from bench.fleet.network import enter_own_namespace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=60, help="at least three for each wave")
    parser.add_argument("--waves", type=int, default=3, choices=(2, 3), help="each has a fault")
    parser.add_argument("--lease", type=int, default=10, help="in seconds")
    parser.add_argument("--folder", type=Path, help="keep the homes here")
    given = parser.parse_args()
    enter_own_namespace()
    wave = given.tasks // given.waves
    with (
        tempfile.TemporaryDirectory() as temporary,
        Drill((given.folder or Path(temporary)).resolve(), min(wave // 3, 3), given.lease) as drill,
    ):
        drill.set_up()
        if given.waves == 3:
            drill.wave(wave, drill.b, drill.cut_from_the_hub)
        drill.wave(wave, drill.c, drill.cut_from_everything)
        drill.wave(given.tasks - len(drill.tasks), drill.b, drill.lose_power)
        print(json.dumps(drill.audit(), indent=1))
    sys.exit(bool(drill.faults))


if __name__ == "__main__":
    main()
