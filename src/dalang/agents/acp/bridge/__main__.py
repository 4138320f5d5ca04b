"""`python -m dalang.agents.acp.bridge run|probe|one-shot <plan>`."""

import asyncio
import os
import signal
import sys
from pathlib import Path

from dalang.agents.acp.bridge import errands
from dalang.agents.acp.bridge.agent import AgentFailed
from dalang.agents.acp.bridge.run import Run
from dalang.agents.acp.bridge.terminal import show
from dalang.agents.acp.wire import Agent, Plan


def main(job: str, plan_file: str) -> None:
    plan = Path(plan_file).read_bytes()
    if job != "run":
        errand = errands.probe if job == "probe" else errands.one_shot
        sys.stdout.buffer.write(asyncio.run(errand(Agent.model_validate_json(plan))))
        return
    try:
        asyncio.run(Run(Plan.model_validate_json(plan)).until_it_ends())
    except AgentFailed as failure:
        show(f"\n{failure}\n")
        if failure.is_crash:  # the server starts a killed agent again, and not one that gave up
            os.kill(os.getpid(), signal.SIGKILL)
        sys.exit(1)


main(*sys.argv[1:])
