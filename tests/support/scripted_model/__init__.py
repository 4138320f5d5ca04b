"""A model server on loopback that plays a script, so that real agent CLIs run with no account.

    with ScriptedModel() as model:
        model.when("add a greeting", {"shell": "echo hi > hi.txt"}, {"say": "Done."})
        ...
        assert model.saw("hi.txt")

It speaks Anthropic Messages (Claude Code), OpenAI Responses (Codex), Chat Completions (Hermes,
OpenCode, Copilot CLI) and Gemini's format.
"""

from tests.support.scripted_model.limits import UsageLimit
from tests.support.scripted_model.script import Step
from tests.support.scripted_model.server import ModelRequest, ScriptedModel

__all__ = ["ModelRequest", "ScriptedModel", "Step", "UsageLimit"]
