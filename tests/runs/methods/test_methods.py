"""What an installed CLI has: the skills of a method, and the efforts of a model."""

import json

import pytest

from dalang.agents.catalog import ModelInfo, fitting_effort
from dalang.agents.registry import make_adapter
from dalang.runs.methods.catalog import first_known
from tests.support.repos import Repo

SWITCHED_OFF = {
    "claude": {"settings.json": json.dumps({"enabledPlugins": {"off@market": False}})},
    "codex": {"config.toml": '[plugins."off@market"]\nenabled = false\n'},
}


@pytest.mark.parametrize("kind", SWITCHED_OFF)
def test_skills_are_found_by_exact_id_but_not_hidden_or_disabled_ones(kind, tmp_path):
    folders = ["skills/own", "skills/.system/hidden", "skills/.hidden"]
    folders += [f"plugins/cache/market/{each}" for each in ("on/1/skills/a/b", "off/1/skills/c")]
    files = {f"{folder}/SKILL.md": "" for folder in folders} | SWITCHED_OFF[kind]
    Repo(tmp_path / f".{kind}").write(files)
    found = make_adapter(kind, kind, [], {"HOME": str(tmp_path)}).catalog.skills()
    assert (found.packages, found.ids) == ({"on"}, {"own", "on:b"})


def test_the_first_known_method_wins():
    assert first_known(None, "gone", "matt", "superpowers").id == "matt"
    assert first_known("gone").id == "plain"


def test_installing_needs_a_known_method_with_something_to_install(server):
    for method in ("no-such", "plain"):
        assert server.refusal("POST", f"/methods/{method}/install", agent="codex")["status"] == 400
    assert server.refusal("POST", "/methods/matt/install", command="true")["status"] == 422


@pytest.mark.parametrize(
    ("model", "asked", "used"),
    [
        ("big", "max", "max"),
        ("small", "max", "high"),
        (None, "max", "high"),
        ("typed-by-hand", "max", "max"),
        ("big", "unheard-of", None),
        ("plain", "low", None),
    ],
)
def test_an_effort_becomes_the_nearest_that_the_model_takes(model, asked, used):
    models = [
        ModelInfo("big", "", ["low", "high", "max"]),
        ModelInfo("small", "", ["low", "high"], is_default=True),
        ModelInfo("plain", "", []),
    ]
    assert fitting_effort(models, model, asked) == used
