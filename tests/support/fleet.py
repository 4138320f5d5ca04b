"""Several real servers around one hub."""

from contextlib import ExitStack

from tests.support.server import Server
from tests.support.waiting import wait_for


class Fleet(ExitStack):
    """The first machine that is added runs the hub."""

    def __init__(self, folder, lease_seconds=90):
        super().__init__()
        self.folder, self.lease_seconds, self.hub = folder, lease_seconds, None

    def alone(self, name):
        server = Server(self.folder / name)
        self.callback(server.close)
        server.name = name
        return server.start()

    def add(self, name):
        server = self.alone(name)
        if self.hub:
            return self.admit(server)
        self.hub = server
        server.post("/hub", name=name, port=0, lease_seconds=self.lease_seconds)
        return server

    def admit(self, server):
        server.post("/hub/join", code=self.hub.post("/machines", name=server.name)["code"])
        return server


def link(server):
    return server.get("/hub")["membership"]


def wait_link(server, connected=True):
    return wait_for(lambda: (found := link(server))["connected"] == connected and found, "the link")


def wait_synced(server, path, **fields):
    """Until the record is there with these values."""

    def arrived():
        reply = server.http.get(f"/api{path}")
        return reply.is_success and fields.items() <= reply.json().items() and reply.json()

    return wait_for(arrived, lambda: f"{fields} in {server.http.get(f'/api{path}').text}")


def hub_process(server):
    (process,) = server.running(str(server.home.root / "hub" / "nats.conf"))
    return process


def news(server):
    return [f"{each['title']}\n{each['body']}" for each in server.get("/notifications")]
