"""Every action in every state: one that is offered is accepted and does something."""

from contextlib import suppress

from dalang.base.projects.repository import Tip
from dalang.core.actors import OWNER
from dalang.core.errors import DalangError
from dalang.core.home import Home
from dalang.core.unit_of_work import Paging
from dalang.runs.runs.agents import choose_adapter
from dalang.runs.runs.choices import ModelChoice
from dalang.runs.runs.models import Outcome, Process, RunStatus, Wanted
from dalang.work.landing import service as landing
from dalang.work.landing.models import LandingState
from dalang.work.landing.states import latest, set_state
from dalang.work.landing.views import list_landings
from dalang.work.repairs.service import request_repair
from dalang.work.review import comments, requests
from dalang.work.review.schemas import NewComment, Sending
from dalang.work.tasks import completion, finish_copies, phase_reports, service, starts
from dalang.work.tasks.actions import TaskAction
from dalang.work.tasks.api import Repairer
from dalang.work.tasks.events import TaskChanged
from dalang.work.tasks.final_commit import Committed
from dalang.work.tasks.models import Flow, Stage
from dalang.work.tasks.schemas import MarkDone, MoveBack, NewTask, TaskChange
from dalang.work.tasks.views import detail, require
from tests.support.done_tasks import add_project
from tests.support.in_process import app_at


def start(uow, task, agent="claude"):
    checked = starts.Checked(choose_adapter(uow.settings, agent), Tip("main", "a" * 40))
    starts.begin(uow, OWNER, task, checked)


def working(uow, task):
    start(uow, task)
    task.worktree.on_disk = True
    task.run.process, task.run.status, task.run.busy = Process.LIVE, RunStatus.WORKING, True
    task.run.acknowledged = True


def idle(uow, task):
    task.run.status, task.run.busy = RunStatus.IDLE, False


def ended(uow, task):
    task.run.process, task.run.status, task.run.busy = Process.ENDED, RunStatus.EXITED, False
    task.run.launch.outcome = Outcome.COMPLETED


def done(uow, task):
    task.stage, task.done_at, task.end_commit = Stage.DONE, uow.now, "b" * 40


def unchanged(uow, task):
    task.no_changes = True


def held(uow, task):
    task.held, task.problem = ["A large file."], "A large file."


def queued(uow, task):
    row = landing.enqueue(uow, OWNER, task, {})
    row.source, row.part_on = task.end_commit, "a" * 40
    row.part_commit = row.part_on if task.no_changes else "c" * 40


def conflict(uow, task):
    set_state(uow, latest(uow, task).id, LandingState.CONFLICT, "It conflicts.", ["a"])


def landed(uow, task):
    set_state(uow, latest(uow, task).id, LandingState.LANDED)


def removed(uow, task):
    task.worktree.on_disk, task.worktree.removing = False, False


def reverting(uow, task):
    return landing.request_revert(uow, OWNER, task.landing["id"])


def reverted(uow, task):
    set_state(uow, reverting(uow, task).id, LandingState.LANDED)


def done_again(uow, task):
    task.stage, task.end_commit = Stage.DONE, "d" * 40


def first_reverted(uow, task):
    first = list_landings(uow, Paging(), None, task.id, None).items[-1]
    set_state(uow, landing.request_revert(uow, OWNER, first.id).id, LandingState.LANDED)


def finished_as_before(uow, task):
    completion._record(uow, task.id, task.finish_request, Committed("b" * 40, False, "a.txt"))


def with_attempts(uow, task):
    task.stage, task.started_at = Stage.EXECUTING, uow.now
    task.attempts = {"count": 2, "state": "running", "pick": None}


def with_specialist(uow, task):
    task.stage, task.started_at, task.specialist = Stage.EXECUTING, uow.now, "api-"


def hand_over(uow, task):
    """The page pauses a live run first."""
    if service.has_live_run(task):
        ended(uow, task)
        task.run.wanted = Wanted.PARKED
    start(uow, task, "codex")


def send_comments(uow, task):
    comments.add_comment(uow, OWNER, task.id, NewComment(path="a", line=1, quote="", text="No"))
    comments._send(uow, OWNER, task.id, Sending(resume=True), {})


def only_asking(action):
    """For one whose effect is on files."""

    def ask(uow, task):
        require(uow, task, action)
        uow.record(TaskChanged(fields=[], **task.subjects()))

    return ask


def rewind(uow, task):
    require(uow, task, TaskAction.REWIND)
    finish_copies.set_aside(uow, task)
    uow.record(TaskChanged(fields=[], **task.subjects()))  # the files are no part of this test


def calling(function, *arguments):
    return lambda uow, task: function(uow, OWNER, task.id, *arguments)


ACTIONS = {
    "start": start,
    "reopen": start,
    "hand_over": hand_over,
    "edit": calling(service.change_task, TaskChange(title="Another")),
    "send_comments": send_comments,
    "review": calling(requests.request_review, ModelChoice()),
    **{
        f"back_to_{stage}": calling(phase_reports.move_back, MoveBack(stage=stage))
        for stage in ("backlog", "planning", "executing")
    },
    "mark_done": calling(completion.mark_done, MarkDone(confirm=True)),
    "land": calling(landing.request_landing),
    "withdraw": calling(landing.withdraw_landing),
    "allow": calling(landing.allow_held),
    "repair": calling(request_repair, Repairer.AGENT),
    "update": only_asking(TaskAction.UPDATE),
    "edit_files": only_asking(TaskAction.EDIT_FILES),
    "rewind": rewind,
    "cancel": calling(service.cancel_task),
    "delete": calling(service.delete_task, True),
    "restore": calling(service.restore_task),
}
DONE = (working, ended, done)
LANDED = (*DONE, queued, landed, removed)
REOPENED = (*LANDED, working, ended)
LANDED_TWICE = (*REOPENED, done_again, queued, landed, removed)
#: The steps to each state, its outcome, and the action that it must not be left without.
STATES = {
    "in the backlog": ((), "not_started", "start"),
    "working": ((working,), "in_progress", "mark_done"),
    "idle": ((working, idle), "in_progress", "send_comments"),
    "ended unfinished": ((working, ended), "in_progress", "start"),
    "held unfinished": ((working, idle, held), "in_progress", "allow"),
    "finishing": ((working, ended, completion.request_finish), "in_progress", "cancel"),
    "with attempts": ((with_attempts,), "in_progress", "cancel"),
    "with a specialist": ((with_specialist,), "in_progress", "back_to_backlog"),
    "marked done": ((ACTIONS["mark_done"],), "done_elsewhere", "back_to_backlog"),
    "ready": (DONE, "ready", "land"),
    "ready, its agent live": ((working, idle, done), "ready", "send_comments"),
    "held": ((*DONE, held), "refused", "allow"),
    "unchanged": ((*DONE, unchanged), "no_changes", "reopen"),
    "queued": ((*DONE, queued), "landing", "withdraw"),
    "in conflict": ((*DONE, queued, conflict), "refused", "repair"),
    "being repaired": ((*DONE, queued, conflict, ACTIONS["repair"]), "repairing", "withdraw"),
    "just landed": ((*DONE, queued, landed), "landed", "delete"),
    "landed": (LANDED, "landed", "reopen"),
    "landed empty": ((*DONE, unchanged, queued, landed, removed), "no_changes", "reopen"),
    "being reverted": ((*LANDED, reverting), "landed", "delete"),
    "reverted": ((*LANDED, reverted), "reverted", "land"),
    "cancelled": ((working, ended, ACTIONS["cancel"]), "cancelled", "reopen"),
    "cancelled in conflict": ((*DONE, queued, conflict, ACTIONS["cancel"]), "cancelled", "reopen"),
    "reopened": (REOPENED, "in_progress", "start"),
    "reopened, cancelled": ((*REOPENED, ACTIONS["cancel"]), "landed", "reopen"),
    "reopened, deleted": ((*REOPENED, ACTIONS["delete"]), "landed", "restore"),
    "reopened, unchanged": ((*REOPENED, done_again, unchanged), "landed", "reopen"),
    "reopened, landed empty": (
        (*REOPENED, done_again, unchanged, queued, landed, removed),
        "landed",
        "reopen",
    ),
    "reopened, cancelled, reverted": (
        (*REOPENED, ACTIONS["cancel"], first_reverted),
        "cancelled",
        "reopen",
    ),
    "first of two reverted": ((*LANDED_TWICE, first_reverted), "reverted", "reopen"),
    "reverted, landed again": ((*LANDED, reverted, queued, landed, removed), "landed", "reopen"),
    "reverted, unchanged": (
        (*LANDED, reverted, working, ended, done_again, unchanged),
        "reverted",
        "reopen",
    ),
    "reverted, marked done": (
        (*LANDED, reverted, ACTIONS["back_to_backlog"], ACTIONS["mark_done"], finished_as_before),
        "reverted",
        "land",
    ),
    "deleted": ((*DONE, ACTIONS["delete"]), "ready", "restore"),
}
LANDING_ACTIONS = {
    "withdraw": lambda uow, shown: landing.withdraw_by_id(uow, OWNER, shown.id),
    "revert": lambda uow, shown: landing.request_revert(uow, OWNER, shown.id),
    "repair": lambda uow, shown: request_repair(uow, OWNER, shown.task_id, Repairer.AGENT),
}


def works(uow, act, *arguments):
    """Whether it is accepted and records an event. It leaves nothing behind."""
    before, savepoint = len(uow.recorded), uow.session.begin_nested()
    try:
        with suppress(DalangError):
            act(uow, *arguments)
            return len(uow.recorded) > before
        return False
    finally:
        savepoint.rollback()
        del uow.recorded[before:]


def faults_in(uow, project, state):
    steps, outcome, essential = STATES[state]
    task = service.create_task(uow, OWNER, NewTask(project=project, title=state, flow=Flow.FEATURE))
    for step in steps:
        step(uow, task)
        uow.session.flush()
    shown = detail(uow, task)
    faults = [
        f"{action} fails" for action in shown.actions if not works(uow, ACTIONS[action], task)
    ]
    for each in [] if task.deleted_at else list_landings(uow, Paging(), None, task.id, None).items:
        working_ones = [name for name, act in LANDING_ACTIONS.items() if works(uow, act, each)]
        faults += [
            f"{name} of its landing fails" for name in each.actions if name not in working_ones
        ]
    faults += [] if essential in shown.actions else [f"{essential} is not offered"]
    if task.no_changes and outcome != "reverted" and "land" in shown.actions:
        faults.append("land is offered, with nothing to land")
    faults += [] if shown.outcome == task.stored_outcome == outcome else [f"is {shown.outcome}"]
    return [f"{state}: {fault}" for fault in faults]


async def test_what_is_offered_works(tmp_path, repo):
    assert set(ACTIONS) == set(TaskAction)
    async with app_at(Home(tmp_path / "home")).running(reconcile=False) as app:
        project = await add_project(app, repo)
        found = [await app.db.write(faults_in, project, state) for state in STATES]
    assert [fault for faults in found for fault in faults] == []
