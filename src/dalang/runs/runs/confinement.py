"""What a run or a one-shot sees in the sandbox. Each gives its wrapper and its environment."""

from collections.abc import Mapping, Sequence

from dalang.agents.base import Adapter, Launch
from dalang.agents.oneshot import OneShotRequest
from dalang.base.sandbox.api import API_SOCKET, SandboxFiles, confinement, share_socket
from dalang.core.app import App
from dalang.core.events import Subjects
from dalang.runs.runs import agents
from dalang.runs.runs.files import RunFiles
from dalang.runs.runs.points import LaunchPlan
from dalang.runs.worktrees.api import Workspace
from dalang.system.sandbox import HOME, Mount
from dalang.system.sandbox_programs import dalang_itself


async def of_run(
    app: App,
    plan: LaunchPlan,
    start: Launch,
    env: Mapping[str, str],
    given: Sequence[str],
    mounts: Sequence[Mount],
) -> tuple[list[str], dict[str, str]]:
    """Its folder is read-only: the server acts on what is in there, such as the keeper's pid."""
    run, adapter = plan.run, plan.adapter
    files = RunFiles(app.home, run.id, run.launch_id)
    files.cli.mkdir(mode=0o700, exist_ok=True)
    share_socket(app)
    if run.worktree:
        work = await Workspace.of(app, run.worktree).enclose()
    else:
        work = confinement.to_read(plan.cwd)  # the user's own checkout
    place = confinement.Place(
        by=run.agent,
        subjects=run.subjects(),
        cwd=plan.cwd,
        mounts=[
            *map(Mount, [*dalang_itself(), app.home.bin, files.folder]),
            Mount(SandboxFiles(app.home).socket.parent, at=API_SOCKET.parent),
            *(Mount(path, writable=True) for path in (files.spool, files.cli, *start.writes)),
            *mounts,
            *work,
        ],
        needs=adapter.confinement.needs(files.cli, personal=True),
        command=adapter.command,
        given=given,
    )
    return confinement.confine(app, place, env)


def of_one_shot(
    app: App,
    adapter: Adapter,
    request: OneShotRequest,
    env: Mapping[str, str],
    subjects: Subjects,
    *,
    is_bare: bool,
) -> tuple[list[str], dict[str, str]]:
    mounts = [Mount(request.folder)]
    if folder := request.readable:
        mounts += [Mount(folder)] if is_bare else confinement.to_read(folder)
    if request.delegation:
        request.delegation.log.touch()
        mounts.append(Mount(request.delegation.log, writable=True))
    place = confinement.Place(
        by=adapter.name,
        subjects=subjects,
        cwd=request.folder,
        mounts=mounts,
        needs=adapter.confinement.needs(HOME / ".cli", personal=not is_bare),
        command=adapter.command,
        given=list(agents.own_variables(app.settings, adapter.name)),
        is_bare=is_bare,
    )
    return confinement.confine(app, place, env)
