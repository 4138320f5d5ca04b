"""Three machines edit, delete and sync in a seeded order, on real databases.

The hub is a dictionary with revisions here, so that the seed alone decides what happens when.
Set SYNC_SEEDS for a longer search.
"""

import os
import random
from contextlib import AsyncExitStack, suppress
from itertools import count

import pytest
import sqlalchemy as sa

from dalang.base.notifications.models import Notification
from dalang.base.projects.models import Project
from dalang.core.actors import OWNER
from dalang.core.errors import DalangError
from dalang.core.events import EventRow, LoggedEvent
from dalang.core.home import Home
from dalang.fleet.machines import feed, outbox, three_way
from dalang.fleet.machines.models import Membership, membership
from dalang.fleet.machines.subjects import record_key
from dalang.fleet.machines.wire import Entry
from dalang.people.team import cards, members
from dalang.people.team.schemas import CardChange, MemberChange, NewCard, NewMember
from dalang.people.tickets import triage
from dalang.people.tickets.desks import desk_of
from dalang.people.tickets.intake import file_ticket
from dalang.people.tickets.models import OnLanding, Ticket, TicketKind
from dalang.work.tasks import service as tasks
from dalang.work.tasks.events import TaskChanged
from dalang.work.tasks.models import Stage, Task
from dalang.work.tasks.schemas import LandingSummary, NewTask, TaskChange
from tests.support.in_process import app_at

EMAILS = ["a@example.com", "b@example.com"]


class Hub:
    def __init__(self):
        self.entries, self.revisions = {}, count(1)

    def put(self, change):
        key, value = record_key(change.kind, change.key), change.version.model_dump_json().encode()
        if (key in self.entries and self.entries[key].revision) == change.revision:
            self.entries[key] = Entry(key, next(self.revisions), value)
        return self.entries[key]


def pull(uow, hub, most=None):
    waiting = sorted(hub.entries.values(), key=lambda entry: entry.revision)
    if entries := [each for each in waiting if each.revision > membership(uow).pulled][:most]:
        feed.advance(uow, entries)
    return bool(entries)


def push(uow, hub, answered=True):
    member = membership(uow)
    since = sa.select(EventRow).where(EventRow.id > outbox.resume(uow, member))
    events = [LoggedEvent.model_validate(row) for row in uow.session.scalars(since)]
    outbox.put(uow, outbox.touched_by(list(three_way.kinds_of(uow).values()), events))
    member.pushed = events[-1].id if events else member.pushed
    entries = [hub.put(change) for change in outbox.next_batch(uow, member.name) or []]
    if answered:
        feed.take_in(uow, entries)
    return bool(entries or events)


def backlog(uow):
    kinds = three_way.kinds_of(uow).values()
    rows = {(k.name, key): three_way.read(uow, k, key) for k in kinds for key in list(k.keys(uow))}
    return {name: row for name, row in rows.items() if row}


class Story:
    """What was done, and so what must be true in the end."""

    def __init__(self, seed):
        self.random, self.words = random.Random(seed), (f"w{number}." for number in count())
        self.tasks, self.cards, self.deleted = [], [], set()
        #: The last word that each machine wrote into each field of a card.
        self.written = {}
        self.replaced = set()

    def act(self, uow):
        pick, word = self.random.choice, next(self.words)
        task, card, email = pick(self.tasks or ["none"]), pick(self.cards or ["none"]), pick(EMAILS)
        match pick([*"tTTTxrcCCCCadmmM", *("tc" if len(self.cards) < 3 else "")]):
            case "t":
                new = NewTask(project="sample", title=word)
                self.tasks.append(tasks.create_task(uow, OWNER, new, f"{len(self.tasks):010}").id)
            case "T":
                change = pick(
                    [{"title": word}, {"body": word}, {"after": [pick(self.tasks or "-")]}]
                )
                tasks.change_task(uow, OWNER, task, TaskChange(**change))
            case "x":
                tasks.delete_task(uow, OWNER, task, confirm=True)
            case "r":
                pick([tasks.restore_task, tasks.cancel_task])(uow, OWNER, task)
            case "c":
                self.cards.append(cards.add_card(uow, OWNER, NewCard(title=word)).id)
            case "C":
                field = pick(["title", "body"])
                self.replaced.add(getattr(cards.writable_card(uow, OWNER, card), field))
                cards.change_card(uow, OWNER, card, CardChange(**{field: word}))
                self.written[word] = card, field, membership(uow).name
            case "a":
                cards.change_card(uow, OWNER, card, CardChange(assignee=email))
            case "d":
                self.deleted.add(cards.delete_card(uow, OWNER, card).id)
            case "m" if uow.session.get(members.Member, email):
                members.change_member(uow, OWNER, email, MemberChange(name=word))
            case "m":
                members.add_member(uow, OWNER, NewMember(email=email, name=word))
            case "M":
                members.remove_member(uow, OWNER, email)


def join(uow, name):
    uow.add(Membership(name=name, urls=[], sealed_password="", lease_seconds=90))
    uow.add(Project(id="sample", name="sample", path="/none", git_dir="", created_at=uow.now))


@pytest.fixture
async def machines(tmp_path):
    """Each one's database, by its name."""
    async with AsyncExitStack() as stack:
        apps = {name: app_at(Home(tmp_path / name)) for name in "abc"}
        for name, app in apps.items():
            await stack.enter_async_context(app.running(reconcile=False))
            await app.db.write(join, name)
        yield {name: app.db for name, app in apps.items()}


async def settle(machines, hub):
    for _ in range(10):
        if not any([await db.write(s, hub) for db in machines.values() for s in (pull, push)]):
            return
    raise AssertionError("They never stop answering each other.")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SYNC_SEEDS", 1))))
async def test_backlogs_converge_and_no_edit_is_lost_in_silence(machines, monkeypatch, seed):
    hub, story = Hub(), Story(seed)
    monkeypatch.setattr(cards, "new_id", lambda: f"{len(story.cards):010}")
    for _ in range(220):
        db, dice = machines[story.random.choice("abc")], story.random.random()
        if dice < 0.55:
            with suppress(DalangError):  # that row is not here, or not any more
                await db.write(story.act)
        elif dice < 0.8:
            await db.write(pull, hub, story.random.choice([1, 3, None]))
        elif dice < 0.99:
            await db.write(push, hub, answered=story.random.random() < 0.7)
        else:
            await db.write(lambda uow: outbox.start_over(uow, membership(uow)))
            await db.write(pull, hub)
    await settle(machines, hub)

    first, *others = [await db.read(backlog) for db in machines.values()]
    assert others == [first, first]
    assert {key for kind, key in first if kind == "card"} == set(story.cards) - story.deleted
    bodies = sa.select(Notification.body)
    for word, (card, field, name) in story.written.items():
        if card not in story.deleted and word not in story.replaced:
            told = await machines[name].read(lambda uow: " ".join(uow.session.scalars(bodies)))
            assert (first["card", card][field] == word) != (word in told), word


async def test_tickets_travel_and_their_desk_reports_a_fix_that_landed_elsewhere(machines):
    hub, (a, b, c) = Hub(), machines.values()

    def file(uow, title, **issue):
        desk = desk_of(uow, "sample")
        desk.on_landing, desk.repository = OnLanding.CLOSE, issue.get("repository")
        ticket = Ticket(kind=TicketKind.BUG, sender="Ana", title=title, body="", **issue)
        file_ticket(uow, uow.add(desk), ticket)
        return ticket.id

    def land(uow):
        task = uow.session.get(Task, fix.id)
        facts = {"target": "main", "commit": "a" * 40, "reason": None, "verified": True}
        tasks.show_landing(uow, task, LandingSummary(id="there", state="landed", **facts))
        tasks.set_stage(uow, task, Stage.DONE)

    def tickets(uow):
        return {each.title: each.report_due for each in uow.session.scalars(sa.select(Ticket))}

    fix = await a.write(tasks.create_task, OWNER, NewTask(project="sample", title="Fix"))
    await a.write(file, "Issue", repository="acme/shop", issue=7, task_id=fix.id)
    spam = await b.write(file, "Spam")  # which has the same number
    await settle(machines, hub)
    for db in (a, b, c):
        assert await db.read(tickets) == {"Issue": False, "Spam": False}
    await c.write(triage.remove, OWNER, spam)
    await b.write(land)
    await settle(machines, hub)
    assert [await db.read(tickets) for db in (a, b, c)] == [
        {"Issue": due} for due in (True, False, False)
    ]

    def revert_an_earlier_landing(uow):
        task = uow.session.get(Task, fix.id)
        task.earlier_landing = task.landing | {"id": "earlier", "state": "reverted"}
        uow.record(TaskChanged(fields=["landing"], **task.subjects()))

    await a.write(lambda uow: uow.session.execute(sa.update(Ticket).values(report_due=False)))
    await b.write(revert_an_earlier_landing)
    await settle(machines, hub)
    assert await a.read(lambda uow: uow.session.get(Task, fix.id).outcome) == "reverted"
    assert await a.read(tickets) == {"Issue": True}
