"""The gateway's secrets, and the tokens that it signs."""

from datetime import timedelta
from urllib.parse import urlsplit

from dalang.assistant.callers import is_barred
from dalang.assistant.models import Assistant
from dalang.assistant.schemas import Screen, vnc_key
from dalang.assistant.settings import AssistantSettings
from dalang.base.accounts.api import holder_now
from dalang.core import vault
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.credentials import new_secret
from dalang.core.errors import NotFound, Unavailable
from dalang.core.home import write_private
from dalang.core.unit_of_work import UnitOfWork

MACHINE_TOKEN_PREFIX = "dla_"
_LIFETIME = timedelta(hours=1)
#: Centrifugo cannot be told that a token has ended, so there it must be renewed this often.
CENTRIFUGO_LIFETIME = timedelta(minutes=2)


def sealed(uow: UnitOfWork, secret: str) -> str:
    return secret and vault.seal(uow.home, secret)


def opened(uow: UnitOfWork, stored: str | None) -> str:
    return (stored and vault.unseal(uow.home, stored)) or ""


def _own_secret(app: App) -> str:
    """Kept across restarts, since a client whose token is refused stops reconnecting."""
    path = app.home.root / "realtime.key"
    if not path.exists():
        write_private(path, new_secret(""))
    return path.read_text()


def channel_of(app: App, user_id: str) -> str:
    return f"{app.settings.of(AssistantSettings).channel_prefix}:{user_id}"


def realtime_secret(app: App) -> str:
    settings = app.settings.of(AssistantSettings)
    if settings.centrifugo_url and not settings.realtime_secret:
        raise Unavailable("CENTRIFUGO_URL is set, but CENTRIFUGO_TOKEN_SECRET is not. Set it too.")
    return settings.realtime_secret or app.resource(_own_secret)


def realtime_token(app: App, user: Actor) -> str:
    """It names the login or token that asked for it, and ends with that."""
    import jwt

    elsewhere, login = app.settings.of(AssistantSettings).centrifugo_url, user.credential
    ends = app.clock() + (CENTRIFUGO_LIFETIME if elsewhere else _LIFETIME)
    claims = {
        "sub": user.id,
        "channels": [channel_of(app, user.id)],
        "exp": min(ends, (login and login.expires_at) or ends),
    }
    if login and login.token_id:
        claims["sid"] = login.token_id
    return jwt.encode(claims, realtime_secret(app), "HS256")


def may_listen(uow: UnitOfWork, user_id: str, login_id: str) -> bool:
    """By the `sub` and `sid` of a realtime token."""
    return not is_barred(uow, user_id) and (not login_id or bool(holder_now(uow, login_id)))


def screen_secret(uow: UnitOfWork, assistant: Assistant | None) -> str:
    """Blank if the user has no screen."""
    if not assistant or not assistant.vnc_url:
        return ""
    return (
        opened(uow, assistant.vnc_secret)
        if assistant.vnc_secret
        else uow.settings.of(AssistantSettings).vnc_secret.strip()
    )


def screen(uow: UnitOfWork, user_id: str) -> Screen:
    import jwt

    assistant = uow.session.get(Assistant, user_id)
    if not assistant or not (secret := screen_secret(uow, assistant)):
        raise NotFound("No remote screen is set up for you.", code="vnc_not_configured")
    try:
        key = vnc_key(secret)
    except ValueError as error:
        raise NotFound(f"VNC_JWT_SECRET {error}.", code="vnc_not_configured") from None
    token = jwt.encode(
        {"host": "localhost", "port": 5901, "exp": uow.now + _LIFETIME}, key, "HS256"
    )
    url = urlsplit(assistant.vnc_url)
    return Screen(url=url._replace(query=f"{url.query}&token={token}".lstrip("&")).geturl())
