"""The agent guide says what the server does."""

import re

import httpx2
import pytest

from dalang.core.actors import Capability
from dalang.core.errors import NotFound
from dalang.mcp.replies import redact
from dalang.server.agent_routes import get_agent_guide
from dalang.work.tasks.models import FIELDS
from tests.support.in_process import app_at
from tests.support.schema_samples import operations


def section(guide, title):
    return guide.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def test_the_guide_is_open_to_all_and_true(server):
    reply = httpx2.get(f"{server.url}/api/guide", trust_env=False, verify=False)
    assert (reply.status_code, reply.headers["content-type"][:13]) == (200, "text/markdown")
    guide, routes = reply.text, list(operations(server.get("/openapi.json")))
    assert redact(guide) == guide
    assert all(f"| {status} |" in guide for status in (401, 403))

    rows = re.findall(r"^\| `(.*?)` \| (.*) \|$", section(guide, "Capabilities"), re.MULTILINE)
    assert dict(rows) == {c: "Dangerous. " * c.is_danger + c.description for c in Capability}
    rows = re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", section(guide, "Flows"), re.MULTILINE)
    assert {flow: tuple(re.findall(r"\w+", names)) for flow, names in rows} == FIELDS

    access = {f"{method} {path}": entry["x-access"] for method, path, entry in routes}
    assert {*re.findall(r"`((?:GET|POST) /api/[^` ]+)`", guide)} <= access.keys()
    for call, rest in re.findall(r"\| `([A-Z]+ /\S+)`(.*)", section(guide, "The usual job")):
        assert all(f"`{needed}`" in rest for needed in access[call]["capabilities"]), call

    named = re.findall(r"`((?:[A-Z]+ )?/api/.*?)`", section(guide, "For an admin's login only"))

    def is_among(route, starts):
        return any(
            f"{text}/".startswith(f"{s}/") for text in (route, route.split()[1]) for s in starts
        )

    login_only = {route for route, who in access.items() if who["callers"] == ["admin"]}
    assert {route for route in access if is_among(route, named)} == login_only
    assert all(any(is_among(route, [start]) for route in login_only) for start in named)


async def test_another_guide_is_served_and_a_missing_one_is_an_error(new_server):
    new_server.configure(server={"agent_guide": "ours.md"})
    async with app_at(new_server.home).running(reconcile=False) as app:
        with pytest.raises(NotFound, match="agent_guide"):
            await get_agent_guide(app)
        (new_server.home.root / "ours.md").write_text("# Our rules")
        assert await get_agent_guide(app) == "# Our rules"
