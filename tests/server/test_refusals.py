"""What a form sends is refused whole, and in a way that the form can explain."""

import pytest

from dalang.core.settings import sections_of
from dalang.server import AREAS

AGENT_SETTINGS = [
    f"{section.table}.{key}"
    for section in sections_of(*AREAS)
    for key in section.model_fields
    if key in ("agent", "default_agent")
]


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        *((key, "clade", "There is no agent 'clade'. Choose one of") for key in AGENT_SETTINGS),
        ("usage.fallback", {"claude": "clade"}, "There is no agent 'clade'"),
        ("usage.fallback", {"clade": "codex"}, "There is no agent 'clade'"),
        ("tasks.method", "agile", "There is no method 'agile'. Choose one of plain"),
        ("portal.agent", "codex", "codex is not Claude Code"),
    ],
)
def test_a_setting_names_only_what_exists(server, key, value, said):
    before = server.home.config.read_text()
    assert said in server.refusal("PUT", f"/settings/{key}", value=value)["message"]
    assert server.home.config.read_text() == before


def test_several_settings_change_together_or_not_at_all(own_server):
    before = own_server.home.config.read_text()
    own_server.refusal("PATCH", "/settings", values={"lead.model": "opus", "lead.agent": "clade"})
    assert own_server.home.config.read_text() == before
    # The first of these would be refused by itself.
    values = {"assistant.window_start": "18:00", "assistant.window_end": "20:00"}
    values["lead.agent"] = "Codex"
    changed = own_server.call("PATCH", "/settings", json={"values": values})
    assert {setting["key"]: setting["value"] for setting in changed} == values


def test_invalid_fields_are_named_as_in_the_message(server, project):
    refusal = server.refusal("POST", "/cron", project=project, title="x" * 2000, schedule="soon")
    assert refusal["fields"] == ["title", "schedule"]
    assert refusal["message"].startswith("title is too long")
    assert ". schedule: give a time" in refusal["message"]


def test_a_form_of_text_is_explained_without_its_pattern(server):
    refusal = server.refusal("POST", "/subagents", name="My Helper", description="x", prompt="x")
    assert refusal["message"].startswith("name must be lower-case words with hyphens")
