"""The lead's verdicts, scripted for a real CLI or played by a small program."""

import json
import re
import sys
from pathlib import Path

from tests.support.agent_homes import make_agent_home
from tests.support.agent_steps import reply_with
from tests.support.scripted_model import ScriptedModel, Step
from tests.support.server import Server


def verdict(*choices: str, **fields: object) -> dict[str, object]:
    return {
        "decision": ", ".join(choices) or "Go on.",
        "reason": "The README says so.",
        "choices": list(choices),
        "action": None,
        "confidence": "high",
        "references": [],
        "missing": None,
    } | fields


class RealLead:
    """A pinned CLI as the agent `lead`. Give it a model of its own, since its prompt quotes the
    task and so would match a worker's script. It takes no pulse by itself."""

    def __init__(self, kind: str, server: Server, model: ScriptedModel, folder: Path) -> None:
        self.kind, self.model = kind, model
        home = make_agent_home(kind, folder, model.url)
        entry = {"kind": kind, "command": home.command, "env": home.env}
        server.configure(agents={"lead": entry}, lead={"agent": "lead", "pulse_minutes": 0})

    def when_asked(self, words: str, *choices: str, **fields: object) -> None:
        step: Step = reply_with(self.kind, verdict(*choices, **fields))
        self.model.when(f"## Question\n\n.*{re.escape(words)}", step)


class ProgramLead:
    """A command agent as the lead. It replies from files, so it is cheap."""

    def __init__(self, server: Server, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()
        command = [sys.executable, "-IS", str(Path(__file__).with_name("lead_program.py"))]
        entry = {"command": [*command, str(folder)]}
        server.configure(agents={"lead": entry}, lead={"agent": "lead", "pulse_minutes": 0})

    def when_asked(self, words: str, *choices: str, **fields: object) -> None:
        self.replies(words, json.dumps(verdict(*choices, **fields)))

    def replies(self, words: str, text: str) -> None:
        (self.folder / f"{words}.reply").write_text(text)

    def hold(self, words: str) -> Path:
        """It thinks about this until the returned file is removed."""
        (file := self.folder / f"{words}.hold").touch()
        return file

    def prompts(self, words: str = "") -> list[str]:
        texts = (file.read_text() for file in sorted(self.folder.glob("*.prompt")))
        return [text for text in texts if words in text.split("\n## ")[1]]


def switch_on(server: Server, project: str, **rights: bool) -> None:
    server.call("PUT", f"/projects/{project}/lead", json={"enabled": True, **rights})
