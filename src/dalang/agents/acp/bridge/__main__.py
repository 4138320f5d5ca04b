"""`python -m dalang.agents.acp.bridge run|probe|one-shot <plan>`."""

import asyncio
import os
import signal
import sys
from pathlib import Path

from dalang.agents.acp.bridge import errands
from dalang.agents.acp.bridge.agent import AgentFailed
from dalang.agents.acp.wire import Errand, Plan


def run(plan: Plan) -> None:
    # An errand has no terminal.
    from dalang.agents.acp.bridge.run import Run
    from dalang.agents.acp.bridge.terminal import show

    try:
        asyncio.run(Run(plan).until_it_ends())
    except AgentFailed as failure:
        show(f"\n{failure}\n")
        if failure.is_crash:  # the server starts a killed agent again, and not one that gave up
            os.kill(os.getpid(), signal.SIGKILL)
        sys.exit(1)


def main(job: str, plan_file: str) -> None:
    plan = Path(plan_file).read_bytes()
    if job == "run":
        run(Plan.model_validate_json(plan))
    else:
        errand = errands.probe if job == "probe" else errands.one_shot
        sys.stdout.buffer.write(asyncio.run(errand(Errand.model_validate_json(plan))))


main(*sys.argv[1:])
