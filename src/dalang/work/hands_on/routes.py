from dalang.core.access import ADMIN, allow, needs
from dalang.core.actors import Capability
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router
from dalang.work.hands_on import adoption, conversations, shells, tryouts
from dalang.work.hands_on.schemas import NewTry, TryOut

router = Router(tags=["tasks"])

router.serve(
    "POST /tasks/{task_id}/worktree",
    shells.open_worktree,
    name="open_task_worktree",
    access=needs(Capability.TASKS_READ, Capability.RUNS_SPAWN),
    description="Its folder, which is built again if a clean-up took it.",
)
router.serve(
    "GET /tasks/{task_id}/variables", shells.show_variables, name="get_task_variables", access=ADMIN
)
router.serve(
    "GET /tasks/{task_id}/shell",
    shells.show_shell,
    name="get_task_shell",
    access=needs(Capability.RUNS_READ),
)
router.serve(
    "POST /tasks/{task_id}/shell",
    shells.open_shell,
    name="open_task_shell",
    access=needs(Capability.RUNS_SPAWN),
    status_code=202,
    description="A shell in its worktree, or the one that is open there.",
)


@router.post("/tasks/{task_id}/try")
@allow(needs(Capability.TASKS_READ, Capability.GIT_OPERATE))
async def try_task(
    task_id: str, app: CurrentApp, actor: CurrentActor, how: NewTry | None = None
) -> TryOut:
    """Put its work in the user's own checkout, in place of any task that is being tried."""
    return await tryouts.try_task(app, actor, task_id, how or NewTry())


router.serve(
    "GET /projects/{project_id}/try",
    tryouts.show_try,
    name="get_try",
    access=needs(Capability.TASKS_READ),
)
router.serve(
    "DELETE /projects/{project_id}/try",
    tryouts.undo_try,
    access=needs(Capability.GIT_OPERATE),
    description="Put the checkout back. `confirm` moves out the edits that cannot stay in place.",
)
router.serve(
    "GET /projects/{project_id}/adoption",
    adoption.show_adoptable,
    name="get_adoptable_changes",
    access=needs(Capability.IDE_READ),
)
router.serve(
    "GET /projects/{project_id}/adoption/conversations",
    conversations.list_conversations,
    name="list_own_conversations",
    access=ADMIN,
    description="The newest that the user had with Claude Code or Codex in that checkout.",
)
router.serve(
    "POST /projects/{project_id}/adoption",
    adoption.adopt,
    name="adopt_changes",
    access=needs(Capability.IDE_READ, Capability.TASKS_WRITE, Capability.RUNS_SPAWN),
    status_code=201,
    description="Make a task of a copy of the user's uncommitted changes.",
)
