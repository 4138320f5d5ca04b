"""A pinned agent CLI as a configured agent of a test's server, with the test as its model."""

from pathlib import Path

from tests.support.agent_homes import give_up_at_once, make_agent_home
from tests.support.agent_steps import PHASE_DONE, ask_user, write_file
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server
from tests.support.talk import Talk
from tests.support.untidy_model import UntidyModel

#: The main job: give an agent this task, answer its question with "Blue", and find the files.
JOURNEY_TASK = "Paint the fence"
JOURNEY_QUESTION = "Which colour should the fence be?"
JOURNEY_VERIFY = "grep -q ready fence.txt && grep -q blue colour.txt"


class RealAgent:
    def __init__(self, kind: str, server: Server, model: ScriptedModel, folder: Path) -> None:
        self.kind, self.server, self.model = kind, server, model
        self.home = make_agent_home(kind, folder, model.url)
        entry = {"command": self.home.command, "env": self.home.env}
        server.configure(agents={kind: entry}, runs={"default_agent": kind})

    def subscribe(self) -> None:
        """Claude Code knows usage limits only under a subscription. Call this before a start."""
        if self.kind == "claude":
            env = self.home.env
            env["CLAUDE_CODE_OAUTH_TOKEN"] = env.pop("ANTHROPIC_API_KEY")
            self.server.configure(agents={"claude": {"command": self.home.command, "env": env}})

    def be_untidy(self) -> UntidyModel:
        """With Dalang's reminders on, as they are by default. Call this before a start."""
        give_up_at_once(self.home)
        entry = {"command": self.home.command, "env": self.home.env}
        self.server.configure(agents={self.kind: entry}, stalls={"remind": True})
        return UntidyModel(self.model, self.kind)

    def start(self, project: str, prompt: str, **fields: object) -> Talk:
        return Talk(self.server, self.server.start_task(project, prompt, title=prompt, **fields))

    def script_journey(self) -> None:
        """It edits a file, asks, and writes what it was told. Both go through its own tools."""
        prepare = write_file(self.kind, Path("fence.txt"), "ready")
        ask = ask_user(self.kind, JOURNEY_QUESTION, "Red", "Blue")
        finish = ({"shell": "echo blue > colour.txt"}, PHASE_DONE, {"say": "It is painted."})
        if self.kind == "codex":
            self.model.when("My answer: Blue", *finish)
            self.model.when(JOURNEY_TASK, prepare, ask, {"say": "I will wait for your answer."})
        else:
            self.model.when(JOURNEY_TASK, prepare, ask, *finish)
