"""What an agent is told about the project's docs."""

import asyncio

from dalang.core.app import App
from dalang.runs.runs.api import LaunchPlan
from dalang.work.docs import shelf
from dalang.work.docs.service import chosen_index
from dalang.work.tasks.api import Flow, get_task

# The top README is for the project's users. It is an index for agents only where it was chosen.
_INDEXES = [path for path in shelf.USUAL_INDEXES if path != "README.md"]


async def brief(app: App, launch: LaunchPlan) -> None:
    if launch.run.task_id is None or not launch.adapter.takes_instructions:
        return
    task = await app.db.read(get_task, launch.run.task_id)
    if task.flow in (Flow.AUDIT, Flow.BREAKDOWN):  # each may write only its one file
        return
    there = await asyncio.to_thread(
        lambda: [path for path in _INDEXES if (launch.cwd / path).is_file()]
    )
    lays_out = task.flow in (Flow.SCAFFOLD, Flow.REVERSE)
    if lays_out and not there:
        there = _INDEXES[:1]
    index = await app.db.read(chosen_index, task.project_id) or next(iter(there), None)
    names = ["docs/keeping", *(["docs/layout"] if lays_out else [])] if index else []
    values = {"index": index, "brief": task.flow is Flow.QUICK}
    launch.instructions += [launch.prompts.render(name, **values) for name in names]
