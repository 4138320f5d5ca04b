"""A project's crew, as a person sees it and as each specialist's own token reaches it."""

from pathlib import Path
from uuid import uuid4

from tests.support.repos import Repo
from tests.support.server import Server
from tests.support.waiting import wait_for

OWNERSHIP = """\
owners:
  api-: ["src/api/**"]
  web-:
    - src/**
"""
ARCHITECTURE = """\
# The shop

```mermaid
C4Container
Person(buyer, "Buyer")
Container(web, "Shop front", "React")
Container(service, "Orders API", "Python")
ContainerDb(db, "Orders", "SQLite")
Rel(buyer, web, "Uses")
Rel(web, service, "Calls")
Rel(service, db, "Stores in")
```
"""
PROPOSAL = """\
agents:
  - prefix: api-
    role: Orders and their storage.
    owns: ["src/api/**"]
    components: [service, db]
  - prefix: web-
    role: The shop front.
    owns: [src/**]
"""


class Crew:
    def __init__(self, server: Server, project: str) -> None:
        self.server, self.project = server, project

    def call(self, method, path, body=None, /, **query):
        params = {"project": self.project, **query}
        return self.server.call(method, f"/crew{path}", json=body, params=params)

    def get(self, path="", /, **query):
        return self.call("GET", path, **query)

    def post(self, path, /, **body):
        return self.call("POST", path, body)

    def cli(self, *args):
        return self.server.cli("crew", *args, "--project", self.project)

    def show(self, prefix):
        return self.get(f"/specialists/{prefix}")

    def wait(self, prefix, **fields):
        def matching():
            return found if fields.items() <= (found := self.show(prefix)).items() else None

        return wait_for(matching, lambda: f"{fields} in {self.show(prefix)}\n{self.screen(prefix)}")

    def screen(self, prefix):
        pane = f"=run-{self.show(prefix)['run_id']}:"
        return self.server.tmux("capture-pane", "-p", "-J", "-t", pane)

    def spawn(self, prefix, agent="listener", **fields):
        self.post("/specialists", prefix=prefix, agent=agent, **fields)
        return Specialist(self, prefix)

    def mail(self, **fields):
        """All that has these fields, oldest first."""
        threads = (self.get(f"/threads/{thread['id']}") for thread in self.get("/threads"))
        letters = sorted((m for thread in threads for m in thread), key=lambda m: m["created_at"])
        return [letter for letter in letters if fields.items() <= letter.items()]

    def wait_mail(self, **fields):
        return wait_for(lambda: self.mail(**fields), lambda: f"{fields} in {self.mail()}")[-1]


class Specialist:
    """One that is a command agent. The test acts for it."""

    def __init__(self, crew: Crew, prefix: str) -> None:
        self.crew, self.prefix = crew, prefix
        found = crew.wait(prefix, status="working")
        self.tree, self.folder = Repo(found["worktree"]), crew.server.home.runs / found["run_id"]

    def http(self, path, /, **body):
        with self.crew.server.client((self.folder / "token").read_text()) as client:
            headers = {"Dalang-Delivery": body.pop("delivery", None) or uuid4().hex}
            return client.post(f"/api{path}", json=body, headers=headers)

    def tool(self, name, /, delivery=None, **arguments):
        """The text of an MCP tool's result. That of an error starts with `Refused`."""
        call = {"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        result = self.http("/run/mcp", delivery=delivery, **call).json()["result"]
        return "Refused: " * result["isError"] + result["content"][0]["text"]

    def cli(self, *args):
        inside = {"DALANG_RUN_DIR": str(self.folder), "DALANG_SPECIALIST": self.prefix}
        return self.crew.server.cli("crew", *args, env=inside)

    def heard(self):
        return file.read_text() if (file := Path(self.folder, "heard")).exists() else ""
