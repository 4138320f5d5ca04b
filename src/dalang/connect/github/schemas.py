import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from dalang.core.validation import Input, Output

LOOPBACK = ("127.0.0.1", "::1", "localhost")


def _token(text: str) -> str:
    if not re.fullmatch(r"[!-~]+", token := text.strip("\ufeff \t\r\n")):
        raise ValueError("is not a token: it must be one word of plain characters")
    return token


def _api_url(text: str) -> str:
    url = urlsplit(text := text.strip())
    if not url.hostname or url.username or url.query or url.fragment or url.port == 0:
        raise ValueError("must be an address such as https://github.example.com/api/v3")
    is_loopback = url.hostname in LOOPBACK
    if url.scheme != "https" and not (url.scheme == "http" and is_loopback):
        raise ValueError("must begin with https://, since the token is sent there")
    return text.rstrip("/")


class NewLogin(Input):
    """The two are stored together, so that no later change can send the token elsewhere."""

    token: Annotated[str, Field(max_length=4000, repr=False), AfterValidator(_token)]
    api_url: Annotated[str, Field(max_length=500), AfterValidator(_api_url)] = (
        "https://api.github.com"
    )


class LoginOut(Output):
    user: str | None = Field(None, description="Null while there is no login.")
    api_url: str | None = None
