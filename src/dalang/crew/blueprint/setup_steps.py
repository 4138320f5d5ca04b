"""`crew init`: explore, agree the spec, design, and accept the crew. A person opens each gate."""

from dalang.base.projects.api import Tip, get_project, tip_of
from dalang.base.prompts.api import load_prompts
from dalang.core.actors import Actor, Capability
from dalang.core.app import App
from dalang.core.errors import Conflict
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import crew_tasks, roster, views, wrap_ups
from dalang.crew.blueprint import documents
from dalang.crew.blueprint.proposal import read_proposal
from dalang.crew.blueprint.schemas import Acceptance, Founding, Proposed
from dalang.crew.events import CrewChanged
from dalang.crew.mail import service as mail
from dalang.crew.mail.schemas import NewMail
from dalang.crew.models import OVERVIEW, Membership, Phase
from dalang.crew.ownership import store
from dalang.crew.ownership.globs import FILE
from dalang.crew.roster import Member
from dalang.crew.schemas import CrewOut, NewSpecialist, WrapUp
from dalang.crew.yaml_files import write_yaml
from dalang.runs.worktrees.api import plan_worktree
from dalang.system.git_commit import commit_file
from dalang.work.landing.api import request_landing
from dalang.work.tasks import api as tasks
from dalang.work.tasks.api import NewTask, Stage

_TITLE = "Say who in the crew owns what"
FOUNDING = (
    Capability.CREW_READ,
    Capability.CREW_WRITE,
    Capability.RUNS_WRITE,
    Capability.RUNS_SPAWN,
)
ACCEPTING = (Capability.TASKS_WRITE, Capability.TASKS_LIFECYCLE, Capability.GIT_OPERATE)


async def _person(app: App, actor: Actor, project: str | None, *needs: Capability) -> Member:
    actor.require(*FOUNDING, *needs)
    return await app.db.read(roster.identify, actor, project)


async def init(app: App, actor: Actor, project: str | None, new: Founding) -> CrewOut:
    member = await _person(app, actor, project)
    projects = await app.db.read(roster.projects_of, member.crew_id)
    others = [await app.db.read(get_project, each) for each in projects[1:]]
    brief = (await load_prompts(member.project)).render(
        "crew/explore",
        files=documents.PATHS,
        brief=new.brief or "",
        others=[{"id": each.id, "path": each.path} for each in others],
    )
    overview = NewSpecialist(prefix=OVERVIEW, **(dict(new) | {"brief": brief}))
    await crew_tasks.spawn(
        app, actor, project, overview, lambda uow: _set_phase(uow, member, Phase.EXPLORING)
    )
    await store.renew_guards(app, member.crew_id)
    return await app.db.read(views.show_crew, actor, project)


async def agree(app: App, actor: Actor, project: str | None = None) -> CrewOut:
    member = await _person(app, actor, project)
    if await documents.read(app, member.crew_id, "spec") is None:
        raise Conflict(f"{OVERVIEW} has not written {documents.PATHS['spec']} yet.")
    body = (await load_prompts(member.project)).render("crew/design", files=documents.PATHS)

    def go_on(uow: UnitOfWork) -> None:
        if (phase := roster.phase_of(uow, member.crew_id)) is Phase.WORKING:
            raise Conflict("No spec waits for your word. To revise the crew: dalang crew init")
        if phase is Phase.EXPLORING:
            _set_phase(uow, member, Phase.DESIGNING)
            mail.send(uow, member, NewMail(to=OVERVIEW, subject="The spec is agreed", body=body))

    await app.db.write(go_on)
    await store.renew_guards(app, member.crew_id)
    return await app.db.read(views.show_crew, actor, project)


async def cancel(app: App, actor: Actor, project: str | None = None) -> CrewOut:
    member = await _person(app, actor, project)

    def call_off(uow: UnitOfWork) -> None:
        if roster.phase_of(uow, member.crew_id) is not Phase.WORKING:
            _set_phase(uow, member, Phase.WORKING)
            subject, body = "The crew's set-up is cancelled", "Stop work on its documents."
            mail.tell(uow, member.crew_id, OVERVIEW, subject, body, wakes=False)

    await app.db.write(call_off)
    await store.renew_guards(app, member.crew_id)
    return await app.db.read(views.show_crew, actor, project)


def _set_phase(uow: UnitOfWork, member: Member, phase: Phase) -> None:
    uow.session.get_one(Membership, member.crew_id).phase = phase
    uow.record(CrewChanged(crew_id=member.crew_id, project_id=member.crew_id), member.actor)


async def accept(app: App, actor: Actor, project: str | None = None) -> Acceptance:
    """Adds the specialists, unspawned, and lands the ownership files and the documents."""
    member = await _person(app, actor, project, *ACCEPTING)
    proposed = await read_proposal(app, member.crew_id)
    branches = {}
    for project_id in dict.fromkeys(filter(None, (each.project for each in proposed))):
        own = {each.prefix: each.owns for each in proposed if each.project == project_id}
        if branch := await _commit_ownership(app, project_id, own):
            branches[project_id] = branch
    await app.db.write(_accept, actor, project, proposed, branches)
    await store.renew_guards(app, member.crew_id)
    task_ids = [task_id for task_id, _ in branches.values()]
    return Acceptance(specialists=[each.prefix for each in proposed], task_ids=task_ids)


async def _commit_ownership(
    app: App, project_id: str, proposed: dict[str, list[str]]
) -> tuple[str, Tip] | None:
    """The branch of a task that is yet to be stored, unless the file says this already."""
    project = await app.db.read(get_project, project_id)
    tip = await tip_of(project)
    present = await store.read_globs(project.git, tip.commit)
    wanted = {prefix: globs for prefix, globs in (present | proposed).items() if globs}
    if wanted == present:
        return None
    commit = await commit_file(
        project.git, tip.commit, FILE, write_yaml({"owners": wanted}), _TITLE
    )
    await project.git.run("update-ref", f"refs/heads/dalang/{(task_id := new_id())}", commit)
    return task_id, tip


def _accept(
    uow: UnitOfWork,
    actor: Actor,
    project: str | None,
    proposed: list[Proposed],
    branches: dict[str, tuple[str, Tip]],
) -> None:
    member = roster.identify(uow, actor, project)
    for entry in proposed:
        fields = entry.model_dump(exclude={"owns", "components", "color"})
        specialist = crew_tasks.recruit(uow, member, NewSpecialist(**fields))
        specialist.components, specialist.color = entry.components, entry.color or specialist.color
    for project_id, (task_id, base) in branches.items():
        task = tasks.create_task(uow, actor, NewTask(project=project_id, title=_TITLE), task_id)
        task.worktree = plan_worktree(uow, task.project, task.id, base, task_id=task.id)
        task.started_at = task.done_at = uow.now
        tasks.set_stage(uow, task, Stage.DONE, actor)
        request_landing(uow, actor, task.id)
    _set_phase(uow, member, Phase.WORKING)
    if roster.get_specialist(uow, member.crew_id, OVERVIEW).crew_task:
        wrap_ups.wrap_up(uow, actor, project, OVERVIEW, WrapUp())
