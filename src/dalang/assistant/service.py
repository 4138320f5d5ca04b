"""Provisioning: what an admin does."""

import asyncio
import secrets

import sqlalchemy as sa

from dalang.assistant import daily, keys, realtime, system_prompts, turns
from dalang.assistant.events import AssistantChanged
from dalang.assistant.failures import MESSAGES, UNREACHABLE, TurnFailed
from dalang.assistant.models import DAILY_QUOTA, MAX_QUOTA, Assistant, Turn
from dalang.assistant.schemas import (
    AssistantChange,
    AssistantOut,
    EndUserOut,
    GatewayOut,
    MachineCheck,
    Provisioned,
    Provisioning,
)
from dalang.assistant.settings import AssistantSettings
from dalang.base.accounts.api import (
    Role,
    User,
    add_login,
    add_outside_user,
    get_user,
    hashed,
    record_maker,
    user_with_email,
    why_stopped,
)
from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.credentials import new_secret, secret_hash
from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.core.logs import log
from dalang.core.unit_of_work import Page, Paging, UnitOfWork

PAGE_PATH = "/assistant"
_CHECK_SECONDS = 15
_SHARED_SECRET = (
    "VNC_JWT_SECRET serves several users, so each one's token opens the others' screens. Give "
    "each a secret with `dalang assistant provision EMAIL --new-vnc-secret`."
)
_NO_ADDRESS = "No address is set for Hermes. Give this user one, or set HERMES_API_URL."
_ADVICE = {
    UNREACHABLE: "The machine cannot be reached. Check the address, and that Hermes runs.",
    "agent_unauthorized": "Hermes refused the key. It must be the machine's API_SERVER_KEY.",
}


def named(uow: UnitOfWork, actor: Actor, user: str) -> Assistant:
    """By the user's id or email."""
    actor.require_admin()
    matching = sa.or_(User.id == user, User.email == user.strip().lower())
    if assistant := uow.session.scalar(sa.select(Assistant).join(User).where(matching)):
        return assistant
    raise NotFound(f"{user[:254]} has no assistant. Run `dalang assistant provision EMAIL`.")


def quotas(assistant: Assistant | None) -> tuple[int, int]:
    """For a day, and in all. Zero is a quota too."""
    a_day, in_all = (assistant.daily_quota, assistant.max_quota) if assistant else (None, None)
    return DAILY_QUOTA if a_day is None else a_day, MAX_QUOTA if in_all is None else in_all


async def provision(app: App, actor: Actor, new: Provisioning, url: str) -> Provisioned:
    """Doing it again changes only what is given, and shows the same token."""
    if new.password and new.user_id:
        raise InvalidInput("Give a password, or their id in your application, but not both.")
    password_hash = new.password and await hashed(app, new.password)
    return await app.db.write(_provision, actor, new, password_hash, url)


def _user_for(uow: UnitOfWork, actor: Actor, new: Provisioning, password_hash: str | None) -> User:
    known = user_with_email(uow, new.email)
    if known and new.only_new and uow.session.get(Assistant, known.id):
        raise Conflict(f"{new.email} has an assistant already. Edit that one.")
    if known and password_hash:
        raise Conflict(f"{new.email} has a login already. Leave the password out to use it.")
    if password_hash:
        return add_login(uow, actor, new.email, Role.USER, password_hash)
    if new.user_id:
        return add_outside_user(uow, actor, new.user_id, new.email)
    return get_user(uow, new.email)


def _provision(
    uow: UnitOfWork, actor: Actor, new: Provisioning, password_hash: str | None, url: str
) -> Provisioned:
    user = _user_for(uow, actor, new, password_hash)
    if user.role is Role.CLIENT:
        raise Conflict(
            f"{user.email} is a client, and so reaches only the portal. Change that with "
            f"`dalang user edit {user.email} --role user`."
        )
    assistant = uow.session.get(Assistant, user.id) or Assistant(
        user_id=user.id,
        session_id=turns.new_session_id(),
        next_run_at=daily.some_time_tomorrow(uow),
    )
    if new.new_token or not (token := keys.opened(uow, assistant.token)):
        token = new_secret(keys.MACHINE_TOKEN_PREFIX)
        assistant.token, assistant.token_hash = keys.sealed(uow, token), secret_hash(token)
        record_maker(assistant, actor)
    _apply(uow, actor, uow.add(assistant), new)
    made = None
    if new.new_vnc_secret or not (
        assistant.vnc_secret or uow.settings.of(AssistantSettings).vnc_secret
    ):
        made = secrets.token_hex(32)
        assistant.vnc_secret = keys.sealed(uow, made)
    warn_of_shared_secret(uow)
    shown = _view(uow, assistant, _secret_is_shared(uow)).model_dump()
    return Provisioned(**shown, internal_token=token, vnc_secret=made, gateway_url=url)


def change(uow: UnitOfWork, actor: Actor, user: str, wanted: AssistantChange) -> AssistantOut:
    assistant = named(uow, actor, user)
    if wanted.model_fields_set:
        _apply(uow, actor, assistant, wanted)
    return _view(uow, assistant, _secret_is_shared(uow))


def _apply(uow: UnitOfWork, actor: Actor, assistant: Assistant, wanted: AssistantChange) -> None:
    for name in wanted.model_fields_set & set(AssistantChange.model_fields):
        if name in ("api_key", "vnc_secret"):
            setattr(assistant, name, keys.sealed(uow, getattr(wanted, name)))
        elif name != "daily_run":
            setattr(assistant, name, getattr(wanted, name))
        elif wanted.daily_run != bool(assistant.next_run_at):
            assistant.next_run_at = daily.some_time_tomorrow(uow) if wanted.daily_run else None
    uow.record(AssistantChanged(user_id=assistant.user_id), actor)


def remove(uow: UnitOfWork, actor: Actor, user: str) -> AssistantOut:
    """The user's login, applications and files stay."""
    shown = _view(uow, assistant := named(uow, actor, user), shared=False)
    uow.session.delete(assistant)
    # An open page then reads the conversation again, and finds that there is none.
    realtime.announce(uow, assistant.user_id, realtime.event("agent.status", None, state="idle"))
    uow.record(AssistantChanged(user_id=assistant.user_id), actor)
    return shown


def list_assistants(uow: UnitOfWork, paging: Paging) -> Page[AssistantOut]:
    shared = _secret_is_shared(uow)
    page = uow.page(sa.select(Assistant).join(User).order_by(User.email), paging)
    return page.map(lambda assistant: _view(uow, assistant, shared))


def _secret_is_shared(uow: UnitOfWork) -> bool:
    if not uow.settings.of(AssistantSettings).vnc_secret:
        return False
    return uow.count(Assistant, Assistant.vnc_url != "", Assistant.vnc_secret == "") > 1


def warn_of_shared_secret(uow: UnitOfWork) -> None:
    if _secret_is_shared(uow):
        log.warning("vnc_secret_shared", extra={"problem": _SHARED_SECRET})


def _view(uow: UnitOfWork, assistant: Assistant, shared: bool) -> AssistantOut:
    newest = sa.select(Turn.error, turns.IS_OPEN).filter_by(user_id=assistant.user_id)
    found = uow.session.execute(newest.order_by(Turn.created_at.desc()).limit(1)).first()
    error, working = found or (None, False)
    stopped = why_stopped(uow, assistant)
    warnings = {
        f"Its machine's token has stopped, so replace it. {stopped}": stopped,
        _NO_ADDRESS: not turns.machine_of(uow, assistant).base_url,
        _SHARED_SECRET: shared and assistant.vnc_url and not assistant.vnc_secret,
    }
    a_day, in_all = quotas(assistant)
    return AssistantOut(
        user_id=assistant.user_id,
        email=uow.session.get_one(User, assistant.user_id).email,
        made_by=assistant.made_by,
        stopped=stopped,
        own_machine=bool(assistant.base_url),
        has_screen=bool(keys.screen_secret(uow, assistant)),
        daily_quota=a_day,
        max_quota=in_all,
        next_run_at=assistant.next_run_at,
        working=working,
        last_error=MESSAGES[error] if error else None,
        warnings=[warning for warning, applies in warnings.items() if applies],
    )


async def check(app: App, actor: Actor, user: str) -> MachineCheck:
    machine = await app.db.read(lambda uow: turns.machine_of(uow, named(uow, actor, user)))
    from dalang.assistant import hermes

    try:
        async with asyncio.timeout(_CHECK_SECONDS):
            await hermes.check(machine)
    except TimeoutError:
        return MachineCheck(ok=False, message=f"Hermes did not answer in {_CHECK_SECONDS} seconds.")
    except TurnFailed as failure:
        advice = _ADVICE.get(failure.code, "Something answered, but not as Hermes does.")
        return MachineCheck(ok=False, message=f"{advice} ({failure.cause})")
    return MachineCheck(ok=True, message="Hermes answers, and accepts the key.")


def gateway(uow: UnitOfWork, url: str) -> GatewayOut:
    return GatewayOut(
        page_url=url + PAGE_PATH,
        services=system_prompts.services(uow),
        scope_prompt=system_prompts.scope_prompt(uow),
        daily_prompt=system_prompts.daily_prompt(uow),
    )


def end_user(uow: UnitOfWork, user_id: str) -> EndUserOut:
    assistant, settings = uow.session.get(Assistant, user_id), uow.settings.of(AssistantSettings)
    return EndUserOut(
        user_id=user_id,
        provisioned=assistant is not None,
        has_screen=bool(keys.screen_secret(uow, assistant)),
        language=settings.language,
        services=system_prompts.services(uow),
        realtime_url=realtime.browser_url(settings),
    )
