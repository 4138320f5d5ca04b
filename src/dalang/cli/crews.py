"""Which crew a command is about: inside a run its own, else the project's."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

from dalang.cli import projects
from dalang.cli.changes import persistently
from dalang.cli.client import Client, speaks_as_run
from dalang.cli.options import json_option, project_option
from dalang.cli.output import Json


class Crew:
    def __init__(self, project: str | None) -> None:
        self.client, self.in_run = Client(), speaks_as_run()
        self.project = None if self.in_run else projects.chosen_project(self.client, project)
        #: As it was typed. A run cannot look projects up.
        self.named = project

    def get(self, path: str, /, **query: object) -> Any:
        return self.request("GET", path, **query)

    def post(self, path: str, /, **body: object) -> Any:
        return self.request("POST", path, body)

    def request(self, method: str, path: str, body: Json | None = None, /, **query: object) -> Any:
        """An agent outlasts a restart of the server: each of these calls is safe to repeat."""
        given = body and {name: value for name, value in body.items() if value is not None}

        def call() -> Any:
            where = {"project": self.project, **query}
            return self.client.request(method, f"/crew{path}", query=where, body=given)

        return persistently(call) if self.in_run else call()


def crew_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds `--project` and `--json`, and hands the command its `crew`."""

    @wraps(command)
    def with_crew(project: str | None, **arguments: Any) -> None:
        command(Crew(project), **arguments)

    return project_option(json_option(with_crew))


def new_key() -> str:
    """Makes all the retries of one request count once."""
    return os.urandom(16).hex()
