"""The token is sealed in a private file of the home, and is in no setting, reply or argument."""

import json
from pathlib import Path
from typing import NamedTuple

from dalang.connect.github.client import Client
from dalang.connect.github.errors import GitHubAway
from dalang.connect.github.events import LoginChanged
from dalang.connect.github.schemas import LoginOut, NewLogin
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.home import write_private
from dalang.core.vault import seal_for_file, unseal_from_file


class _Login(NamedTuple):
    api_url: str
    token: str
    user: str


def _file(app: App) -> Path:
    return app.home.root / "github.json"


def _stored(app: App) -> _Login | None:
    try:
        login = _Login(**json.loads(_file(app).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # logging in again mends a damaged one
        return None
    token = unseal_from_file(app.home, str(login.token))
    return login._replace(token=token) if token else None


def _clients(_app: App) -> dict[_Login, Client]:
    return {}


def _required(app: App) -> _Login:
    if login := _stored(app):
        return login
    raise GitHubAway("Dalang has no GitHub token. Give it one: `dalang github login`")


def api_url(app: App) -> str:
    return _required(app).api_url


def connect(app: App) -> Client:
    """One client for everything, so that all callers share its cache and its rate limit."""
    login = _required(app)
    if login not in (clients := app.resource(_clients)):
        clients.clear()
        clients[login] = Client(login.api_url, login.token)
    return clients[login]


def show_login(app: App) -> LoginOut:
    login = _stored(app)
    return LoginOut(user=login.user, api_url=login.api_url) if login else LoginOut()


async def log_in(app: App, actor: Actor, new: NewLogin) -> LoginOut:
    """A token is stored only once GitHub has accepted it."""
    user = await Client(new.api_url, new.token).get("/user")
    if not isinstance(user, dict) or "login" not in user:
        raise GitHubAway(f"{new.api_url} does not answer as GitHub's API does.")
    sealed = _Login(new.api_url, seal_for_file(app.home, new.token), user["login"])
    write_private(_file(app), json.dumps(sealed._asdict()))
    return await _announce(app, actor)


async def log_out(app: App, actor: Actor) -> LoginOut:
    _file(app).unlink(missing_ok=True)
    return await _announce(app, actor)


async def _announce(app: App, actor: Actor) -> LoginOut:
    await app.db.write(lambda uow: uow.record(LoginChanged(), actor))
    return show_login(app)
