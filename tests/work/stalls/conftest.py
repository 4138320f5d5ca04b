import pytest

from tests.support.repos import Repo
from tests.support.stand_in import TAKING_MESSAGES, StandIn, install_stand_in
from tests.support.talk import Talk


class Agent(StandIn, Talk):
    """Both sides of a run: the test fires its hooks, and reads its inbox."""

    def __init__(self, server, project, task=None):
        StandIn.__init__(self, server, project, task=task)
        Talk.__init__(self, server, self.task)
        self.taken = 1

    def stop(self, said="", **fields):
        self.fire("Stop", last_assistant_message=said, **fields)

    def fail(self, error, said="API Error"):
        self.fire("StopFailure", error=error, last_assistant_message=said)

    def report(self):
        token = (self.folder / "token").read_text()
        self.server.client(token).post("/api/run/phase", json={}).raise_for_status()

    def next_prompt(self):
        def prompts():
            feed = [event["data"] for event in self.server.events(self.task, "run.activity")]
            return [line["text"] for line in feed if line["kind"] == "prompt"][self.taken :]

        prompt = self.until(prompts)[0]
        self.taken += 1
        return prompt

    def unread(self):
        told = self.server.get("/notifications", unread=True)
        return [each["title"] for each in told if each["run_id"] == self.run_id]

    def write(self, name, text):
        Repo(self.server.task(self.task)["worktree"]).write({name: text})


@pytest.fixture
def server(new_server):
    install_stand_in(new_server, TAKING_MESSAGES)
    new_server.configure(stalls={"remind": True})
    return new_server.start()


@pytest.fixture
def start(server, project):
    def started(task=None, **fields):
        return Agent(
            server, project, task or server.start_task(project, "Do it", agent="claude", **fields)
        )

    return started


@pytest.fixture
def agent(start):
    return start()
