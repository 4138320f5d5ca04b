from datetime import datetime

from pydantic import Field

from dalang.base.sandbox.settings import Host
from dalang.core.validation import Input, Output


class RefusedHost(Output):
    host: str
    by: str
    task_id: str | None
    time: datetime


class SandboxOut(Output):
    enabled: bool
    required: bool = Field(
        description="The server is in production mode, so it cannot be switched off."
    )
    problem: str | None = Field(description="Why this machine can have no sandbox, if it cannot.")
    hosts: list[str]
    refused: list[RefusedHost] = Field(
        description="The latest that are still not allowed, newest first."
    )


class SandboxChange(Input):
    enabled: bool | None = None
    allow: list[Host] = Field([], max_length=100, description="Hosts to add to the allowlist.")
    disallow: list[Host] = Field([], max_length=100)
