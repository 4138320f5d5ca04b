from typing import Annotated

from fastapi import Query, Response, WebSocket

from dalang.base.markdown.downloads import Download, as_download
from dalang.base.markdown.names import is_markdown
from dalang.code.ide import (
    branch_deletion,
    branches,
    explorer,
    graph,
    live,
    operations,
    remotes,
    resolving,
    worktree_deletion,
    worktrees,
)
from dalang.code.ide.access import readable_project
from dalang.code.ide.schemas import (
    BranchDeletion,
    Branches,
    BranchResult,
    CommitDetail,
    FileOut,
    FilePath,
    Folder,
    GraphPage,
    NewOperation,
    OperationOut,
    WorktreeDeletion,
    WorktreeOut,
    WorktreeResult,
    WorktreeStats,
)
from dalang.core.access import allow, by_method, needs
from dalang.core.actors import Capability
from dalang.core.errors import NotFound
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed, send_while_connected
from dalang.core.routing import Router
from dalang.core.validation import BranchName, Revision
from dalang.work.tasks.schemas import DiffOut

router = Router(tags=["code"], access=by_method(Capability.IDE_READ, Capability.GIT_OPERATE))
InWorktree = Annotated[
    str | None, Query(description="A worktree's id, which is its task's. Default: the checkout.")
]


@router.get("/projects/{project_id}/folder")
async def list_project_folder(
    project_id: str,
    app: CurrentApp,
    actor: CurrentActor,
    path: FilePath = "",
    worktree: InWorktree = None,
) -> Folder:
    return await explorer.list_folder(app, actor, project_id, worktree, path)


@router.get("/projects/{project_id}/file", response_model=FileOut)
async def read_project_file(
    project_id: str,
    app: CurrentApp,
    actor: CurrentActor,
    path: FilePath,
    worktree: InWorktree = None,
    rev: Revision | None = None,
    download: Download = None,
) -> FileOut | Response:
    """As it is on disk, or in `rev`: a commit, or the `after` of any diff."""
    content = await explorer.read_file(app, actor, project_id, worktree, rev, path)
    if download in ("md", "pdf") and (content.text is None or not is_markdown(path)):
        raise NotFound(f"{content.path!r} has no Markdown text. {content.notice or ''}".strip())
    file = await as_download(app, download, content.path, content.text or "")
    return file or FileOut.model_validate(content)


@router.get("/projects/{project_id}/changes")
async def get_working_diff(
    project_id: str, app: CurrentApp, actor: CurrentActor, worktree: InWorktree = None
) -> DiffOut:
    """What is not committed."""
    return await explorer.working_diff(app, actor, project_id, worktree)


@router.get("/projects/{project_id}/graph")
async def get_graph(
    project_id: str,
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    rev: Revision | None = None,
) -> GraphPage:
    """The commits of every branch and tag, or those of `rev`, newest first."""
    return await graph.read_graph(app, actor, project_id, rev, paging)


@router.websocket("/projects/{project_id}/refs")
async def follow_refs(
    socket: WebSocket, project_id: str, app: CurrentApp, actor: CurrentActor
) -> None:
    project = await readable_project(app, actor, project_id)
    await send_while_connected(socket, live.ref_states(project))


@router.get("/projects/{project_id}/commit")
async def get_commit(
    project_id: str, app: CurrentApp, actor: CurrentActor, rev: Revision
) -> CommitDetail:
    return await graph.show_commit(app, actor, project_id, rev)


@router.get("/projects/{project_id}/compare")
async def compare_revisions(
    project_id: str, app: CurrentApp, actor: CurrentActor, before: Revision, after: Revision
) -> DiffOut:
    return await graph.compare(app, actor, project_id, before, after)


@router.post("/projects/{project_id}/fetch", status_code=204)
async def fetch_origin(project_id: str, app: CurrentApp, actor: CurrentActor) -> None:
    await remotes.fetch_origin(app, actor, project_id)


@router.post("/projects/{project_id}/git-operations", status_code=202)
async def start_git_operation(
    project_id: str, new: NewOperation, app: CurrentApp, actor: CurrentActor
) -> OperationOut:
    return await operations.start(app, actor, project_id, new)


@router.get("/git-operations")
async def list_git_operations(
    response: Response,
    app: CurrentApp,
    actor: CurrentActor,
    paging: CurrentPaging,
    project: str | None = None,
) -> list[OperationOut]:
    return listed(response, await app.db.read(operations.list_operations, actor, project, paging))


@router.get("/git-operations/{operation_id}")
async def get_git_operation(
    operation_id: str, app: CurrentApp, actor: CurrentActor
) -> OperationOut:
    return await app.db.read(operations.show_operation, actor, operation_id)


@router.post("/git-operations/{operation_id}/resolve", status_code=202)
@allow(needs(Capability.RUNS_SPAWN, Capability.GIT_OPERATE))
async def resolve_git_operation(
    operation_id: str, app: CurrentApp, actor: CurrentActor
) -> OperationOut:
    """Hand its conflict to an agent run."""
    return await resolving.hand_to_agent(app, actor, operation_id)


@router.post("/git-operations/{operation_id}/continue", status_code=202)
async def continue_git_operation(
    operation_id: str, app: CurrentApp, actor: CurrentActor
) -> OperationOut:
    return await app.db.write(operations.go_on, actor, operation_id)


@router.post("/git-operations/{operation_id}/abort")
async def abort_git_operation(
    operation_id: str, app: CurrentApp, actor: CurrentActor
) -> OperationOut:
    return await app.db.write(operations.abort, actor, operation_id)


@router.get("/projects/{project_id}/branches")
async def list_branches(
    project_id: str,
    app: CurrentApp,
    actor: CurrentActor,
    base: BranchName | None = None,
    unmerged: bool = False,
) -> Branches:
    """The branches that are merged into the base; with `unmerged`, the others too."""
    return await branches.list_branches(app, actor, project_id, base, unmerged)


@router.post("/projects/{project_id}/branches/clean")
async def delete_merged_branches(
    project_id: str, wanted: BranchDeletion, app: CurrentApp, actor: CurrentActor
) -> list[BranchResult]:
    return await branch_deletion.delete_merged(app, actor, project_id, wanted)


@router.delete("/projects/{project_id}/branches")
async def delete_branch(
    project_id: str, name: BranchName, app: CurrentApp, actor: CurrentActor
) -> BranchResult:
    """One local branch. If it is not merged, its commits are kept under `copy_ref`."""
    return await branch_deletion.delete_branch(app, actor, project_id, name)


@router.get("/projects/{project_id}/worktrees")
async def list_worktrees(
    project_id: str, app: CurrentApp, actor: CurrentActor
) -> list[WorktreeOut]:
    return await worktrees.list_worktrees(app, actor, project_id)


@router.get("/projects/{project_id}/worktrees/stats")
async def list_worktree_stats(
    project_id: str, app: CurrentApp, actor: CurrentActor
) -> list[WorktreeStats]:
    return await worktrees.list_stats(app, actor, project_id)


@router.post("/projects/{project_id}/worktrees/delete")
async def delete_worktrees(
    project_id: str, wanted: WorktreeDeletion, app: CurrentApp, actor: CurrentActor
) -> list[WorktreeResult]:
    """Stops their runs, takes a snapshot or an archive of each, and moves them to the trash."""
    return await worktree_deletion.delete_worktrees(app, actor, project_id, wanted)
