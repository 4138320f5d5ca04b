"""The `[server]` and `[public]` tables."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from dalang.core.settings import Section
from dalang.core.validation import ANY_CASE


class ServerSettings(Section):
    table: ClassVar[str] = "server"
    login_only: ClassVar[bool] = True

    host: str = Field(
        "127.0.0.1",
        min_length=1,
        description="The address to listen on. Takes effect at the next start.",
    )
    port: int = Field(
        7420,
        ge=0,
        le=65535,
        description="The port to listen on; 0 picks a free one. Takes effect at the next start.",
    )
    public_url: str = Field(
        "",
        pattern=r"^(https?://[^/\s]+/?)?$",
        description="The address of a TLS proxy or VPN name in front of Dalang, if there is one.",
    )
    log_level: Annotated[Literal["debug", "info", "warning", "error"], ANY_CASE] = Field(
        "info", description="How much goes into logs/server.jsonl. Takes effect at the next start."
    )
    agent_guide: str = Field(
        "",
        pattern=r"^(~/)?[^~\x00][^\x00]*$|^$",
        description="A Markdown file to serve to anyone at /api/guide, in place of Dalang's own "
        "guide.",
    )


class PublicSettings(Section):
    table: ClassVar[str] = "public"
    login_only: ClassVar[bool] = True
    variables: ClassVar[Mapping[str, str]] = {"url": "PUBLIC_BASE_URL"}

    port: int | None = Field(
        None,
        ge=0,
        le=65535,
        description="The port of the public origin, which serves no control route. Takes effect "
        "at the next start.",
    )
    host: str = Field(
        "127.0.0.1",
        min_length=1,
        description="The address that the public origin listens on. Takes effect at the next "
        "start.",
    )
    url: str = Field(
        "",
        pattern=r"^(https?://[^\s?#]+)?$",
        description="The address by which end users and their machines reach it, for links to it.",
    )
    allowed_origins: list[Annotated[str, Field(pattern=r"^https?://[^/\s]+$"), ANY_CASE]] = Field(
        [], description="Other sites whose pages may call the public origin with a bearer token."
    )
