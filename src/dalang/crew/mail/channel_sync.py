"""The reconciler of a crew's channel: take in dropped files, write mail's files, and commit."""

import asyncio
import re
import time
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from dalang.base.notifications.api import Level, notify
from dalang.core.app import App
from dalang.core.crash import crash_point
from dalang.core.errors import DalangError, InvalidInput, NotFound, TooLarge, Unavailable
from dalang.core.home import write_private
from dalang.core.reconcile import Reconciler, wake_on
from dalang.core.tables import new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.crew import roster
from dalang.crew.channel import Channel
from dalang.crew.events import ContextSaved, CrewChanged, MailChanged
from dalang.crew.mail import loops, markdown, service
from dalang.crew.mail.models import UNREAD, Mail, MailState
from dalang.crew.models import DROPPED, PERSON, Membership
from dalang.system.git import printable
from dalang.system.git_files import read_in
from dalang.system.watch import Watch, is_being_written, watch

#: Seconds for which a dropped file must have been left alone, and before we complain of one.
QUIET, _PATIENCE = 2.0, 10.0
_BURST = 0.25
_LARGEST_FILE = 128 * 1024
_MOST_AT_ONCE = 500
_OURS = re.compile(r".+-\d{8}T\d{6}-(\w{10})\.md")
_TAKEN = re.compile(r"\.taken-(\w{10})-(.+)", re.DOTALL)


def _watches(_app: App) -> dict[str, Watch]:
    return {}


def _uncommitted(_app: App) -> dict[str, bool]:
    """A crew that is missing may have work of a killed server to commit."""
    return {}


async def _keep(app: App, crew_id: str) -> float | None:
    channel = Channel(app.home, crew_id)
    if crew_id not in (watches := app.resource(_watches)) or not channel.inbox.is_dir():
        _watch(app, crew_id, channel, watches)
    await asyncio.sleep(_BURST)  # one commit for a mail and its receipt
    again = await _take_in_drops(app, crew_id, channel)
    letters = await app.db.read(_unfiled, crew_id)
    dirty = app.resource(_uncommitted)
    if letters or dirty.get(crew_id, True):
        dirty[crew_id] = False
        try:
            await asyncio.to_thread(_write_files, channel, letters)
            await channel.commit(_describe(letters))
        except BaseException:
            dirty[crew_id] = True
            raise
        await app.db.write(_mark_filed, {letter.id: letter.state for letter in letters})
    return 0 if len(letters) == _MOST_AT_ONCE else again


def _watch(app: App, crew_id: str, channel: Channel, watches: dict[str, Watch]) -> None:
    def on_change(_new_folder: bool) -> None:
        app.reconcilers.wake(RECONCILER, crew_id)

    channel.create()
    if earlier := watches.pop(crew_id, None):
        earlier.close()
    with suppress(OSError):  # at the kernel's limit, the safety pass still looks
        watches[crew_id] = watch([channel.inbox, channel.outbox], on_change)


async def _commit_context(app: App, crew_id: str) -> None:
    app.resource(_uncommitted)[crew_id] = True
    app.reconcilers.wake(RECONCILER, crew_id)


def _unfiled(uow: UnitOfWork, crew_id: str) -> list[Mail]:
    query = sa.select(Mail).where(Mail.unfiled, Mail.crew_id == crew_id).limit(_MOST_AT_ONCE)
    return list(uow.session.scalars(query))


def _write_files(channel: Channel, letters: list[Mail]) -> None:
    for letter in letters:
        name = markdown.file_name(letter)
        unread = (channel.outbox if letter.recipient == PERSON else channel.inbox) / name
        archived = channel.archive / f"{letter.created_at:%Y-%m}" / name
        file = unread if letter.state in UNREAD else archived
        file.parent.mkdir(parents=True, exist_ok=True)
        write_private(file, markdown.render(letter))
        if file is archived:
            unread.unlink(missing_ok=True)


def _describe(letters: list[Mail]) -> str:
    lines = [f"{each.sender} to {each.recipient}: {each.subject}" for each in letters]
    if len(lines) > 1:
        return "\n".join([f"File {len(lines)} mails\n", *lines])
    return lines[0] if lines else "Save context documents"


def _mark_filed(uow: UnitOfWork, filed: dict[str, MailState]) -> None:
    for letter in uow.session.scalars(sa.select(Mail).where(Mail.id.in_(filed))):
        letter.unfiled = (letter.state in UNREAD) != (filed[letter.id] in UNREAD)


async def _take_in_drops(app: App, crew_id: str, channel: Channel) -> float | None:
    """Returns the seconds after which one that is not ready should be looked at again."""
    files = [file for folder in (channel.inbox, channel.outbox) for file in folder.glob("*")]
    ours = {found[1]: file for file in files if (found := _OURS.fullmatch(file.name))}
    query = sa.select(Mail.id).where(Mail.id.in_(ours))
    known = {ours[each] for each in await app.db.read(lambda uow: uow.session.scalars(query).all())}
    waits = []
    for file in sorted(filter(_is_mail, set(files) - known))[:_MOST_AT_ONCE]:
        with suppress(FileNotFoundError, NotFound):
            waits.append(await _take_in(app, crew_id, file))
    return min(filter(None, waits), default=None)


def _is_mail(file: Path) -> bool:
    is_hidden = file.name.startswith((".", "~", "#")) and not _TAKEN.fullmatch(file.name)
    return file.suffix.lower() in (".md", ".markdown", ".txt") and not is_hidden


async def _take_in(app: App, crew_id: str, file: Path) -> float | None:
    """The file is renamed with its mail's id first, so that a kill cannot make it count twice."""
    written = file.lstat().st_mtime
    taken, age = _TAKEN.fullmatch(file.name), abs(time.time() - written)
    if not taken and (age < QUIET or is_being_written(file)):
        return max(QUIET - age, _BURST)
    mail_id, name = taken.groups() if taken else (new_id(), file.name)
    try:
        content = read_in(file.parent, file.name, _LARGEST_FILE)
        if content.size > _LARGEST_FILE:
            raise TooLarge(f"It is over {_LARGEST_FILE // 1024} KiB. Shorten it.")
        if content.text is None:
            raise InvalidInput(content.notice or "")
        if not taken:
            await app.db.read(_compose, crew_id, name, content.text)
            file.rename(file.with_name(f".taken-{mail_id}-{name[:60]}{name[60:] and '.md'}"))
            return _BURST / 10
        await app.db.write(_post, crew_id, mail_id, name, content.text)
        crash_point("mail.taken")
        file.unlink()
    except (Unavailable, FileNotFoundError):
        raise
    except DalangError as error:
        if taken:
            file.rename(
                file.with_name(name if not file.with_name(name).exists() else mail_id + name)
            )
        elif age < _PATIENCE:
            return _PATIENCE - age  # the rest may still come
        title = f"A dropped mail was not sent: {printable(name)}"
        key = f"dropped mail:{crew_id}:{printable(name)}:{written}"
        body = f"{error.message} The file is still in {file.parent}."
        await app.db.write(notify, key, Level.WARNING, title, body)
    return None


def _compose(uow: UnitOfWork, crew_id: str, name: str, text: str) -> Mail:
    """A file proves nothing about who wrote it, so its `From:` is not believed."""
    prefixes = [each.prefix for each in roster.everyone(uow, crew_id)]
    return service.compose(uow, crew_id, DROPPED, markdown.parse(text, name, prefixes))


def _post(uow: UnitOfWork, crew_id: str, mail_id: str, name: str, text: str) -> None:
    if uow.session.get(Mail, mail_id) is None:
        letter = _compose(uow, crew_id, name, text)
        letter.id = mail_id
        service.post(uow, loops.or_quietly(uow, letter), roster.CREW)


RECONCILER = Reconciler(
    "channels",
    lambda uow: uow.session.scalars(sa.select(Membership.crew_id).distinct()),
    _keep,
    [wake_on(kind, lambda event: event.crew_id) for kind in (MailChanged, CrewChanged)],
)
CONTEXTS = Reconciler(
    "context history", lambda uow: (), _commit_context, [wake_on(ContextSaved, lambda e: e.crew_id)]
)
