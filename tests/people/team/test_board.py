import pytest

from dalang.base.projects.schemas import NewProject
from dalang.base.projects.service import add_project
from dalang.core.actors import OWNER
from dalang.core.errors import Unavailable
from dalang.core.home import Home
from dalang.people.team import cards, escalation, views
from dalang.people.team.schemas import (
    CardEscalation,
    CardFilter,
    CardMove,
    NewCard,
    TimelineFilter,
)
from dalang.people.team.timeline import show_timeline
from dalang.work.tasks import derived_tasks
from tests.support.in_process import app_at
from tests.support.repos import Repo


def titles(server, project, **filters):
    board = server.get("/board", project=project, **filters)
    return {each["column"]: [card["title"] for card in each["cards"]] for each in board}


def test_cards_move_between_any_columns_by_naming_a_neighbour(server, project):
    a, b, c = (server.post("/cards", title=title, project=project)["id"] for title in "abc")
    assert titles(server, project)["backlog"] == ["c", "b", "a"]
    server.post(f"/cards/{c}/move", column="backlog", after=b)
    server.post(f"/cards/{b}/move", column="backlog", after=b)
    assert titles(server, project)["backlog"] == ["b", "c", "a"]
    server.post(f"/cards/{a}/move", column="done")
    server.post(f"/cards/{b}/move", column="done", after=c)  # which someone thought was there
    assert titles(server, project) == {
        "backlog": ["c"],
        "doing": [],
        "review": [],
        "done": ["b", "a"],
    }
    page = server.http.get("/api/cards", params={"project": project, "limit": 1, "offset": 2})
    assert ([card["id"] for card in page.json()], page.headers["X-Total-Count"]) == ([a], "3")
    assert server.refusal("POST", f"/cards/{a}/move", column="archive")["status"] == 422
    server.call("DELETE", f"/cards/{a}")
    assert server.refusal("GET", f"/cards/{a}")["code"] == "card_not_found"


def test_members_are_known_by_an_email_that_cannot_change(server, project):
    member = server.post("/members", email=" Ana@Example.COM ")
    assert (member["email"], member["name"]) == ("ana@example.com", "ana")
    assert server.refusal("POST", "/members", email="ANA@example.com")["status"] == 409
    path = "/members/ANA@example.com"
    refused = server.refusal("PATCH", path, email="other@example.com", name="Other")
    assert refused["code"] == "email_is_fixed"
    card = server.post("/cards", title="Call", project=project, assignee="ANA@example.com")
    assert server.call("PATCH", path, json={"name": "Ana"}) == member | {"name": "Ana", "cards": 1}
    assert titles(server, project, assignee="else@example.com")["backlog"] == []
    assert (
        "not a member" in server.refusal("POST", "/cards", title="x", assignee="a@b.c")["message"]
    )
    server.call("DELETE", path)
    assert server.get(f"/cards/{card['id']}")["assignee"] is None


def test_a_card_becomes_one_task_and_shows_its_progress(server, project, repo):
    card = server.post("/cards", title="Mend the till", body="touch mended")
    path = f"/cards/{card['id']}"
    assert server.refusal("POST", f"{path}/task")["code"] == "card_has_no_project"
    assert server.refusal("POST", f"{path}/task", flow="quick", project=project)["status"] == 422
    linked = server.post(f"{path}/task", flow="bug", priority="urgent", project=project)
    task = server.task(linked["task"])
    assert (linked["project_id"], linked["task"]["state"]) == (project, "not_started")
    assert (task["title"], task["priority"]) == ("Mend the till", "urgent")
    assert task["payload"] == {"finding": "touch mended", "severity": "critical"}
    assert server.post(f"{path}/task", flow="audit")["task"]["id"] == task["id"]

    other = server.add_project(Repo.create(repo.path.parent / "other"))
    for elsewhere in (other, None):
        assert server.refusal("PATCH", path, project=elsewhere)["status"] == 400
    assert server.refusal("POST", f"{path}/task", project=other)["status"] == 400
    server.call("PATCH", path, json={"project": project, "due_date": "2027-01-31"})

    server.call("DELETE", f"/tasks/{task['id']}")
    assert server.get(path)["task"]["state"] == "deleted"
    again = server.post(f"{path}/task")["task"]
    assert (again["id"] != task["id"], again["phases_done"], again["phases"]) == (True, 0, 5)
    server.post(f"/tasks/{again['id']}/start")
    server.land(server.wait_done(again))
    shown = server.get("/cards", project=project)[0]["task"]
    assert shown == again | {"state": "landed", "phases_done": 5}
    for _ in range(2):
        assert server.call("DELETE", f"{path}/task")["task"] is None
    assert server.task(again)["deleted_at"] is None
    assert server.call("PATCH", path, json={"project": other})["project_id"] == other


def test_the_board_has_capabilities_of_its_own(server, project):
    def caller(*capabilities):
        return server.client(server.post("/tokens", name="t", capabilities=capabilities)["token"])

    before = server.get("/status")["last_event_id"]
    reader, writer, other = caller("team:read"), caller("team:write"), caller("tasks:read")
    new = {"title": "Plan", "project": project}
    assert reader.post("/api/cards", json=new).status_code == 403
    card = writer.post("/api/cards", json=new).json()
    assert writer.post(f"/api/cards/{card['id']}/task").json()["task"]["state"] == "needs_approval"
    for path in ("board", "board/timeline", "cards", f"cards/{card['id']}", "members"):
        assert [each.get(f"/api/{path}").status_code for each in (reader, other)] == [200, 403]
    seen = [
        {e["type"] for e in c.get(f"/api/events?after={before}").json()} for c in (reader, other)
    ]
    assert seen[0] == {"card.created", "card.changed"}
    assert not seen[0] & seen[1]


@pytest.fixture
async def app(tmp_path):
    home = Home(tmp_path / "home")
    home.create()
    async with app_at(home).running(reconcile=False) as running:
        yield running


async def test_long_columns_are_cut_after_the_search_and_keep_their_order(app):
    def fill(uow):
        def add(title):
            return cards.add_card(uow, OWNER, NewCard(title=title)).id

        add("Große ÉCLAIR ΣΟΦΊΑ 100%")
        for number in range(130):
            add(str(number))
        move = CardMove(column="backlog", after=add("top"))
        for number in range(130, 200):  # each halves the gap beneath the top, until none is left
            cards.move_card(uow, OWNER, add(str(number)), move)

    await app.db.write(fill)
    listed = await app.db.read(views.list_cards, CardFilter(limit=1000))
    order = [card.title for card in listed.items]
    assert order[:-1] == ["top", *map(str, reversed(range(200)))]
    shown, *_ = await app.db.read(views.show_board, CardFilter())
    assert (len(shown.cards), shown.total) == (200, 202)
    typed = CardFilter(q="GROSSE e\u0301clair σοφία 0%")
    found, *_ = await app.db.read(views.show_board, typed)
    assert ([card.title for card in found.cards], found.total) == (order[-1:], 1)
    assert (await app.db.read(show_timeline, TimelineFilter())).left_out == 2


async def test_an_id_that_is_taken_is_drawn_again_three_times(app, repo, monkeypatch):
    project = await add_project(app, OWNER, NewProject(path=str(repo.path)))
    drawn = iter(["taken"] * 8 + ["free"])
    monkeypatch.setattr(derived_tasks, "new_id", lambda: next(drawn))

    def escalate(uow):
        card = cards.add_card(uow, OWNER, NewCard(title="Plan", project=project.id))
        return escalation.escalate(uow, OWNER, card.id, CardEscalation()).task.id

    assert await app.db.write(escalate) == "taken"
    with pytest.raises(Unavailable):
        await app.db.write(escalate)
    assert await app.db.write(escalate) == "free"
