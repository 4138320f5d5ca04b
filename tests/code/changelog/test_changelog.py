import json
from datetime import UTC, datetime

import pytest

from dalang.code.changelog import generation, service
from dalang.code.changelog.material import NothingToWrite
from dalang.code.changelog.schemas import FromTasks
from dalang.code.changelog.user_titles import for_users
from dalang.core.actors import OWNER
from dalang.work.landing.models import LandingState
from dalang.work.landing.service import enqueue
from dalang.work.landing.states import set_state
from dalang.work.tasks.views import get_task
from tests.support.done_tasks import add_project, done_task
from tests.support.in_process import app_at
from tests.support.waiting import wait_for


@pytest.mark.parametrize(
    "sentence",
    [
        "macOS, iOS, iPhone, GitHub and/or Node.js: 1000000 defaced pages, 24/7 in v1.2.3.",
        "Settings are now read from config.json instead of settings.yaml",
        "Never call `loadUser()` without max_size (see #12) on a1b2c3d",
        "Keep " + "very " * 100 + "long titles, except on Sundays",
    ],
)
def test_a_sentence_keeps_every_word(sentence):
    assert for_users(sentence) == for_users(f"fix(ui): {sentence} (#34)") == sentence


def test_a_line_of_only_names_goes_whole():
    assert for_users("chore: src/app/save.py, `loadUser()` deadbeef1") == ""


def land_at(uow, task_id, time):
    landing = enqueue(uow, OWNER, get_task(uow, task_id), {})
    set_state(uow, landing.id, LandingState.LANDED).ended_at = time


async def test_tasks_count_by_local_day_and_an_agent_writes_the_notes(new_server, repo, tmp_path):
    reply = "```markdown\n### New\n- Éclairs via bakeFaster\n```"
    writer = {"command": ["sh", "-c", 'cat > "$0"; printf %s "$1"', str(tmp_path / "told"), reply]}
    new_server.configure(agents={"writer": writer}, changelog={"agent": "writer"})
    async with app_at(new_server.home).running(reconcile=False) as app:
        project = await add_project(app, repo)
        # New York's 8 March 2026 has 23 hours: from 05:00 UTC to 04:00 on the next day.
        for name, when in {
            "early": (8, 4, 59),
            "first": (8, 5),
            "last": (9, 3, 59),
            "late": (9, 4),
        }.items():
            task_id = await done_task(
                app,
                project,
                repo,
                {
                    name: "1",
                },
            )
            done_at = datetime(2026, 3, *when, tzinfo=UTC)
            await app.db.write(land_at, task_id, done_at)

        def on(day):
            return FromTasks(source="tasks", since=day, until=day, timezone="America/New_York")

        asked = await service.request_entry(app, OWNER, project, on("2026-03-08"))
        await generation.RECONCILER.step(app, asked.id)

        entry = await app.db.read(service.show_entry, asked.id)
        assert (entry.body, entry.fallback) == ("### New\n- Éclairs via bakeFaster", False)
        told = (tmp_path / "told").read_text()
        assert "<changes>\n- first\n- last\n</changes>" in told
        assert "120 seconds" in told
        with pytest.raises(NothingToWrite, match="there are none"):
            await service.request_entry(app, OWNER, project, on("2026-03-01"))


def written(server, project, title):
    """An entry for the last commit."""
    entry = server.post(
        f"/projects/{project}/changelog", source="commits", start="HEAD^", title=title
    )
    return wait_for(lambda: not (now := server.get(f"/changelog/{entry['id']}"))["writing"] and now)


def test_a_version_goes_by_ancestry_and_a_silent_agent_gives_a_fallback(server, project, repo):
    at = f"/projects/{project}/changelog"
    assert set(server.get(f"{at}/inputs")["reasons"]) == {"tasks", "version"}
    repo.git("tag", "v1.0")
    repo.commit_aside("hotfix", "main", {"patch": "1"})
    repo.commit({"a": "1"}, "feat: Add Éclairs to bakeShop")
    repo.git("revert", "--no-edit", repo.commit({"c": "1"}, "Add what did not last"))
    repo.commit({"b": "1"}, "Show *100%* of orders")
    repo.git("tag", "-a", "-m", "Newer, but no ancestor", "v1.1", "hotfix")
    for tag in ("v2.0-rc", "v2.0"):
        repo.git("tag", tag)

    done = server.cli("changelog", "write", "--tag", "v2.0", "--json", cwd=repo.path)

    entry = json.loads(done.stdout)
    assert entry["scope"] == "Commits of v2.0 since v1.0"
    assert entry["body"] == "- Add Éclairs to bakeShop\n- Show \\*100%\\* of orders"
    assert entry["fallback"]
    assert "plain list" in entry["warning"]


def test_entries_are_searched_newest_first(server, project, repo):
    for title, subject in (("Cakes", "Add Éclairs to orders"), ("Orders", "Show all orders")):
        repo.commit({title: "1"}, subject)
        written(server, project, title)
    for words, titles in {"éCLAIRS": ["Cakes"], "orders": ["Orders"], "_": []}.items():
        found = server.get("/changelog", project=project, q=words, limit=1)
        assert [each["title"] for each in found] == titles


def test_an_edited_entry_is_no_fallback_any_more(server, project, repo):
    repo.commit({"a": "1"}, "Add cakes")
    entry = written(server, project, "Cakes")
    edit = ("changelog", "edit", entry["id"], "--body", "-", "--json")
    edited = json.loads(server.cli(*edit, input="- Tarts, from tarts.json\n").stdout)
    assert edited == entry | {
        "body": "- Tarts, from tarts.json",
        "fallback": False,
        "warning": None,
    }
    assert server.get("/changelog", project=project, q="tarts") == [edited]
    assert server.refusal("PATCH", f"/changelog/{entry['id']}", body=" ")["status"] == 422


def test_a_range_that_is_empty_or_an_option_is_refused(server, project):
    at = f"/projects/{project}/changelog"
    nothing = server.refusal("POST", at, source="commits", start="main")
    assert (nothing["status"], nothing["code"]) == (422, "nothing_to_write")
    assert server.refusal("POST", at, source="version", tag="--all")["status"] == 404
    assert server.refusal("POST", at, source="commits", start="--output=written")["status"] == 404
