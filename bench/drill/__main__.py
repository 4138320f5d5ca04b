"""`python -m bench.drill`: run the crash drill and print what it found."""

import argparse
import sys
import tempfile
from pathlib import Path

from bench.drill.drill import Drill


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="work in this new folder, and leave it there")
    parser.add_argument("--everything", action="store_true", help="turn the optional features on")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Drill((options.keep or Path(folder)).resolve()) as drill,
    ):
        if options.everything:
            drill.turn_everything_on()
        drill.kill_at_named_points()
        drill.kill_at_random(options.seed, options.tasks, options.kills)
        faults, jobs = drill.finish(), drill.person.jobs
        launches = drill.server.http.get("/api/launches").headers["X-Total-Count"]
        took_part = drill.surroundings.figures() if drill.surroundings else {}
    figures = {
        **{f"kills: {victim}": count for victim, count in drill.kills.items()},
        "tasks landed": len(jobs),
        "launches": launches,
        "snapshots checked": sum(len(job.snapshots) for job in jobs),
        "answers checked": sum(len(job.answers) for job in jobs),
        "messages checked": sum(job.message is not None for job in jobs),
        **took_part,
        **{kind: " ".join([str(len(found)), *found]) for kind, found in faults.items()},
    }
    for name, figure in figures.items():
        print(f"{name:22} {figure}")
    return any(faults.values())


if __name__ == "__main__":
    sys.exit(main())
