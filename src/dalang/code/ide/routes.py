from typing import Annotated

from fastapi import Query, Response, WebSocket

from dalang.base.markdown.api import Download, as_download, is_markdown
from dalang.code.ide import (
    branch_deletion,
    branches,
    conflict_runs,
    explorer,
    graph,
    live,
    operations,
    remotes,
    worktree_deletion,
    worktrees,
)
from dalang.code.ide.access import readable_project
from dalang.code.ide.schemas import (
    Branches,
    BranchResult,
    CommitDetail,
    FileOut,
    FilePath,
    Folder,
    GraphPage,
    OperationOut,
)
from dalang.core.access import by_method, needs
from dalang.core.actors import Capability
from dalang.core.errors import NotFound
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed, send_while_connected
from dalang.core.routing import Router
from dalang.core.validation import BranchName, Revision
from dalang.work.tasks.api import DiffOut

router = Router(tags=["code"], access=by_method(Capability.IDE_READ, Capability.GIT_OPERATE))
InWorktree = Annotated[
    str | None, Query(description="A worktree's id, which is its task's. Default: the checkout.")
]


@router.get("/projects/{project_id}/folder")
async def list_project_folder(
    project_id: str,
    app: CurrentApp,
    path: FilePath = "",
    worktree: InWorktree = None,
) -> Folder:
    return await explorer.list_folder(app, project_id, worktree, path)


@router.get("/projects/{project_id}/file", response_model=FileOut)
async def read_project_file(
    project_id: str,
    app: CurrentApp,
    path: FilePath,
    worktree: InWorktree = None,
    rev: Revision | None = None,
    download: Download = None,
) -> FileOut | Response:
    """As it is on disk, or in `rev`: a commit, or the `after` of any diff."""
    content = await explorer.read_file(app, project_id, worktree, rev, path)
    if download in ("md", "pdf") and (content.text is None or not is_markdown(path)):
        raise NotFound(f"{content.path!r} has no Markdown text. {content.notice or ''}".strip())
    file = await as_download(app, download, content.path, content.text or "")
    return file or FileOut.model_validate(content)


@router.get("/projects/{project_id}/changes")
async def get_working_diff(
    project_id: str, app: CurrentApp, worktree: InWorktree = None
) -> DiffOut:
    """What is not committed."""
    return await explorer.working_diff(app, project_id, worktree)


@router.get("/projects/{project_id}/graph")
async def get_graph(
    project_id: str,
    app: CurrentApp,
    paging: CurrentPaging,
    rev: Revision | None = None,
) -> GraphPage:
    """The commits of every branch and tag, or those of `rev`, newest first."""
    return await graph.read_graph(app, project_id, rev, paging)


@router.websocket("/projects/{project_id}/refs")
async def follow_refs(socket: WebSocket, project_id: str, app: CurrentApp) -> None:
    project = await readable_project(app, project_id)
    await send_while_connected(socket, live.ref_states(project))


@router.get("/projects/{project_id}/commit")
async def get_commit(project_id: str, app: CurrentApp, rev: Revision) -> CommitDetail:
    return await graph.show_commit(app, project_id, rev)


@router.get("/projects/{project_id}/compare")
async def compare_revisions(
    project_id: str, app: CurrentApp, before: Revision, after: Revision
) -> DiffOut:
    return await graph.compare(app, project_id, before, after)


router.serve("POST /projects/{project_id}/fetch", remotes.fetch_origin, status_code=204)
router.serve(
    "POST /projects/{project_id}/git-operations",
    operations.start,
    name="start_git_operation",
    status_code=202,
)


@router.get("/git-operations")
async def list_git_operations(
    response: Response,
    app: CurrentApp,
    paging: CurrentPaging,
    project: str | None = None,
) -> list[OperationOut]:
    return listed(response, await app.db.read(operations.list_operations, project, paging))


router.serve(
    "GET /git-operations/{operation_id}", operations.show_operation, name="get_git_operation"
)
router.serve(
    "POST /git-operations/{operation_id}/resolve",
    conflict_runs.hand_to_agent,
    name="resolve_git_operation",
    access=needs(Capability.RUNS_SPAWN, Capability.GIT_OPERATE),
    status_code=202,
    description="Hand its conflict to an agent run.",
)
router.serve(
    "POST /git-operations/{operation_id}/continue",
    operations.go_on,
    name="continue_git_operation",
    status_code=202,
)
router.serve(
    "POST /git-operations/{operation_id}/abort", operations.abort, name="abort_git_operation"
)


@router.get("/projects/{project_id}/branches")
async def list_branches(
    project_id: str,
    app: CurrentApp,
    base: BranchName | None = None,
    unmerged: bool = False,
) -> Branches:
    """The branches that are merged into the base; with `unmerged`, the others too."""
    return await branches.list_branches(app, project_id, base, unmerged)


router.serve(
    "POST /projects/{project_id}/branches/clean",
    branch_deletion.delete_merged,
    name="delete_merged_branches",
)


@router.delete("/projects/{project_id}/branches")
async def delete_branch(
    project_id: str, name: BranchName, app: CurrentApp, actor: CurrentActor
) -> BranchResult:
    """One local branch. If it is not merged, its commits are kept under `copy_ref`."""
    return await branch_deletion.delete_branch(app, actor, project_id, name)


router.serve("GET /projects/{project_id}/worktrees", worktrees.list_worktrees)
router.serve(
    "GET /projects/{project_id}/worktrees/stats", worktrees.list_stats, name="list_worktree_stats"
)
router.serve(
    "POST /projects/{project_id}/worktrees/delete",
    worktree_deletion.delete_worktrees,
    description="Stops their runs, takes a snapshot or an archive of each, and moves them to the "
    "trash.",
)
