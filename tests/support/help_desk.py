"""A project with a help center, on a server that has a public origin."""

import base64
import itertools

from tests.support.gateway import public_url

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
#: Keeps what it was told as its work.
SCRIBE = {"command": ["sh", "-c", 'cp "$DALANG_PROMPT_FILE" "told-$DALANG_TASK_ID"']}
_senders = itertools.count(1)


class HelpDesk:
    def __init__(self, server, repo, **desk):
        server.configure(agents={"scribe": SCRIBE})
        self.server, self.project = server, server.add_project(repo, agent="scribe", verify="true")
        self.public = server.client()
        self.public.base_url = public_url(server)
        self.tickets = f"/api/help/projects/{self.project}/tickets"
        self.set(**desk or {"help_center": True})

    def set(self, **change):
        return self.server.call("PATCH", f"/desks/{self.project}", json=change)

    def send(self, title="It is broken", files=(), address=None, **fields):
        """As a proxy would pass it on: by default, each from an address of its own."""
        headers = {"X-Forwarded-For": address or f"2001:db8:{next(_senders):x}::1"}
        parts = [(name, (None, text)) for name, text in (fields | {"title": title}).items()]
        parts += [("files", file) for file in files]
        return self.public.post(self.tickets, files=parts, headers=headers)

    def file(self, *args, **fields):
        """Its path in the control room's API, and its secret."""
        reply = self.send(*args, **fields)
        assert reply.status_code == 201, reply.text
        return f"/tickets/{self.project}-{reply.json()['number']}", reply.json()["secret"]

    def status(self, secret, **fields):
        headers = {"X-Forwarded-For": f"2001:db8:{next(_senders):x}::1"}
        asked = {"secret": secret, **fields}
        return self.public.post("/api/help/status", json=asked, headers=headers).json()

    def listed(self, **filters):
        return self.server.get("/tickets", project=self.project, **filters)

    def fix(self, task):
        self.server.post(f"/tasks/{task['id']}/start")
        return self.server.land(self.server.wait_done(task))
