"""A client of the portal, signed in with a token."""

import secrets

from tests.support.waiting import wait_for

PASSWORD = "long enough"


class PortalClient:
    def __init__(self, server, *projects):
        self.server, self.email = server, f"client-{secrets.token_hex(4)}@example.com"
        server.post("/users", email=self.email, password=PASSWORD, role="client")
        self.token = server.post("/tokens", name="client", user=self.email)["token"]
        for project in projects:
            server.post(f"/portal/admin/projects/{project}/grants", user=self.email)

    def send(self, method, path, /, **body):
        with self.server.client(self.token) as http:
            return http.request(method, f"/api{path}", json=body or None)

    def get(self, path):
        return self.send("GET", f"/portal{path}").raise_for_status().json()

    def post(self, path, /, **body):
        return self.send("POST", f"/portal{path}", **body).raise_for_status().json()

    def settled(self, chat):
        """The chat's last exchange, once it waits no more."""

        def last():
            exchange = self.get(f"/chats/{chat['id']}")["exchanges"][-1]
            return exchange["state"] != "waiting" and exchange

        return wait_for(last, timeout=90)
