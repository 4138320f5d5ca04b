"""What an agent is told about the project's docs."""

import asyncio

from dalang.core.app import App
from dalang.features.docs import shelf
from dalang.features.docs.service import chosen_index
from dalang.features.runs.points import Clause, LaunchContext
from dalang.features.tasks.models import Flow
from dalang.features.tasks.views import get_task


async def clauses(app: App, launch: LaunchContext) -> list[Clause]:
    if launch.run.task_id is None or not launch.adapter.has_hooks:
        return []
    task = await app.db.read(get_task, launch.run.task_id)
    if task.flow in (Flow.AUDIT, Flow.BREAKDOWN):  # each may write only its one file
        return []
    there = await asyncio.to_thread(
        lambda: [path for path in shelf.USUAL_INDEXES if (launch.cwd / path).is_file()]
    )
    lays_out = task.flow in (Flow.SCAFFOLD, Flow.REVERSE)
    if lays_out and there in ([], ["README.md"]):
        there = [shelf.USUAL_INDEXES[0]]
    index = await app.db.read(chosen_index, task.project_id) or next(iter(there), None)
    names = ["docs/keeping", *(["docs/layout"] if lays_out else [])] if index else []
    return [Clause(launch.prompts.render(name, index=index), "instructions") for name in names]
