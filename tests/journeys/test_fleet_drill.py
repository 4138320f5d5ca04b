"""The short form of `python -m bench.fleet`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.long
def test_every_task_lands_once_under_a_partition_a_hub_restart_and_a_dead_machine(tmp_path):
    drill = [
        sys.executable,
        "-m",
        "bench.fleet",
        "--tasks=6",
        "--waves=2",
        "--lease=6",
        f"--folder={tmp_path}",
    ]
    done = subprocess.run(drill, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = json.loads(done.stdout)
    assert (counts["Faults"], sum(counts["Landed by a, b, c"])) == ([], 6)
    assert counts["Takeovers in all"] >= 2
