import asyncio

from fastapi import Request, Response

from dalang.base.accounts import sign_in, tokens, users
from dalang.base.accounts.models import Role
from dalang.base.accounts.schemas import (
    AuthStatus,
    CapabilityOut,
    FirstAdmin,
    LinkToken,
    Login,
    NewUser,
    PasswordChange,
    SignInLink,
    UserOut,
)
from dalang.core.access import ADMIN, ANY_TOKEN, CLIENT, PUBLIC, USER, allow
from dalang.core.app import App
from dalang.core.http import (
    COOKIE_PATH,
    CurrentActor,
    CurrentApp,
    PossibleActor,
    address_of,
    on_public_origin,
    session_cookie,
)
from dalang.core.routing import Router
from dalang.core.server_settings import ServerSettings
from dalang.system import socket_owners

router = Router(tags=["accounts"], access=ADMIN)
public_router = Router(tags=["accounts"], origin="both")

# For a program that keeps cookies. The page has a private path, which a preview cannot name.
_PLAIN_PATH = "/api"


@public_router.get("/auth/status")
@allow(PUBLIC)
async def get_auth_status(app: CurrentApp, actor: PossibleActor) -> AuthStatus:
    return AuthStatus(
        signed_in=actor is not None,
        name=actor.name if actor else None,
        is_admin=bool(actor and actor.is_admin),
        role=Role(actor.role) if actor and actor.role else None,
        has_admin=await app.db.read(users.has_admin),
    )


@router.post("/auth/links", status_code=201)
async def create_sign_in_link(
    app: CurrentApp, actor: CurrentActor, public: bool = False
) -> SignInLink:
    """A link that signs one browser in. With `public`, it is on `server.public_url` if set."""
    origin = app.settings.of(ServerSettings).public_url.rstrip("/") if public else ""
    return await app.db.write(sign_in.create_link, actor, origin or app.url, not public)


@router.post("/auth/redeem", status_code=204)
@allow(PUBLIC)
async def redeem_link(
    link: LinkToken, app: CurrentApp, request: Request, response: Response
) -> None:
    browser = _browser(request)._replace(may_be_a_neighbour=await _may_be_a_neighbour(request))
    secret = await app.db.write(sign_in.redeem_link, link.token, browser)
    _set_session(app, request, response, secret)


@public_router.post("/auth/login", status_code=204)
@allow(PUBLIC)
async def log_in(login: Login, app: CurrentApp, request: Request, response: Response) -> None:
    secret = await sign_in.log_in(
        app, login, _browser(request), admins=not on_public_origin(request)
    )
    _set_session(app, request, response, secret)


@public_router.post("/auth/logout", status_code=204)
@allow(ADMIN | USER | CLIENT)
async def log_out(
    app: CurrentApp, actor: CurrentActor, request: Request, response: Response
) -> None:
    secret = request.cookies.get(session_cookie(app, request), "")
    await app.db.write(sign_in.log_out, actor, secret)
    response.delete_cookie(session_cookie(app, request), path=_cookie_path(request))


@public_router.post("/auth/password", status_code=204)
@allow(USER | CLIENT)
async def change_own_password(
    change: PasswordChange, app: CurrentApp, actor: CurrentActor, request: Request
) -> None:
    """It ends the caller's other sessions."""
    await sign_in.change_password(app, actor, change, address_of(request))


@router.post("/auth/setup", status_code=201)
async def add_first_admin(admin: FirstAdmin, app: CurrentApp, actor: CurrentActor) -> UserOut:
    """Needs a session from a console link, so it is never first come, first served."""
    new = NewUser(email=admin.email, password=admin.password, role=Role.ADMIN)
    return await users.add_user(app, actor, new, first=True)


router.serve("GET /users", users.list_users)


@router.post("/users", status_code=201)
async def add_user(new: NewUser, app: CurrentApp, actor: CurrentActor) -> UserOut:
    return await users.add_user(app, actor, new)


router.serve("PATCH /users/{user}", users.change_user, description="By id or email.")


@router.delete("/users/{user}")
async def remove_user(user: str, app: CurrentApp, actor: CurrentActor) -> UserOut:
    return await app.db.write(users.remove_user, actor, user)


router.serve(
    "GET /sessions",
    sign_in.list_sessions,
    description="The browsers that are signed in, newest first.",
)
router.serve("DELETE /sessions/{session_id}", sign_in.end_session)


@router.get("/capabilities")
@allow(ANY_TOKEN)
async def list_capabilities() -> list[CapabilityOut]:
    return tokens.describe_capabilities()


router.serve("GET /tokens", tokens.list_tokens)
router.serve("POST /tokens", tokens.add_token, status_code=201)
router.serve("DELETE /tokens/{token_id}", tokens.revoke_token)


def _browser(request: Request) -> sign_in.Browser:
    return sign_in.Browser(address_of(request), request.headers.get("user-agent", "")[:300])


async def _may_be_a_neighbour(request: Request) -> bool:
    if "x-forwarded-for" in request.headers:  # it takes the place of the connection's own address
        return True
    client, server = request.client, request.scope.get("server")
    if not (client and server and server[1]):
        return False
    return await asyncio.to_thread(socket_owners.is_another_users, client.port, server[1])


def _cookie_path(request: Request) -> str:
    return str(request.scope.get(COOKIE_PATH, _PLAIN_PATH))


def _set_session(app: App, request: Request, response: Response, secret: str) -> None:
    response.set_cookie(
        session_cookie(app, request),
        secret,
        max_age=int(sign_in.SESSION_LIFETIME.total_seconds()),
        path=_cookie_path(request),
        httponly=True,
        samesite="strict",
        # Behind a TLS proxy, the page's origin tells what our own socket cannot.
        secure=request.headers.get("origin", str(request.url)).startswith("https:"),
    )
    if COOKIE_PATH in request.scope:  # one on the plain path would be read in place of this
        response.delete_cookie(session_cookie(app, request), path=_PLAIN_PATH)
