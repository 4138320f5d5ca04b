import asyncio
import re
import shutil
from pathlib import Path

import sqlalchemy as sa

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.errors import Conflict, InvalidInput, NotFound
from dalang.core.home import write_private
from dalang.core.tables import find, new_id
from dalang.core.unit_of_work import UnitOfWork
from dalang.runs.runs.api import Continuity, LaunchPlan, attachments_folder, get_run
from dalang.system.plain_files import read_plain
from dalang.work.images.events import ImageAdded
from dalang.work.images.models import Image
from dalang.work.images.schemas import ImageOut
from dalang.work.tasks.api import Task, get_task, note_edit

LARGEST_IMAGE = 10 * 2**20
MOST_IMAGES = 10
# What both agent CLIs can look at. SVG is left out: it can hold scripts.
_SIGNATURES = re.compile(
    rb"(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<gif>GIF8[79]a)|(?P<webp>RIFF....WEBP)",
    re.DOTALL,
)


def image_format(content: bytes) -> str | None:
    return signature.lastgroup if (signature := _SIGNATURES.match(content)) else None


async def add_image(app: App, actor: Actor, task_id: str, content: bytes) -> ImageOut:
    if not (found := image_format(content)):
        raise InvalidInput("This is not a PNG, JPEG, GIF or WebP image. Convert it to one.")
    image = Image(id=new_id(), format=found)
    path = image.path(app.home)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    await asyncio.to_thread(write_private, path, content)

    def record(uow: UnitOfWork) -> ImageOut:
        task = _with_room(uow, task_id)
        image.task_id, image.created_at = task.id, uow.now
        note_edit(uow, actor, task)
        uow.record(ImageAdded(image_id=uow.add(image).id, **task.subjects()), actor)
        return ImageOut.model_validate(image)

    try:
        return await app.db.write(record)
    except Exception:
        path.unlink()
        raise


def list_images(uow: UnitOfWork, task_id: str) -> list[ImageOut]:
    return [ImageOut.model_validate(image) for image in _images(uow, get_task(uow, task_id).id)]


async def attached_image(app: App, run_id: str, name: str) -> tuple[bytes, str]:
    """And its format. The agent may have put anything in its place."""
    folder = attachments_folder(app, await app.db.read(get_run, run_id))
    content = await asyncio.to_thread(read_plain, folder / name, LARGEST_IMAGE)
    if not (found := image_format(content)):
        raise NotFound(f"The run has no image {name}.")
    return content, found


async def image_file(app: App, task_id: str, image_id: str) -> Path:
    image = await app.db.read(
        lambda uow: find(uow.session, Image, image_id, _belongs_to(uow, get_task(uow, task_id).id))
    )
    if not (path := image.path(app.home)).exists():
        raise NotFound(f"The file of image {image.id} is gone from {path.parent}.")
    return path


async def brief(app: App, launch: LaunchPlan) -> None:
    """The agent gets copies."""
    run = launch.run
    if run.task_id is None or launch.continuity is Continuity.CONVERSATION:
        return
    paths = [image.path(app.home) for image in await app.db.read(_images, run.task_id)]
    if not (present := [path for path in paths if path.exists()]):
        return
    folder = attachments_folder(app, run)
    copies = [await asyncio.to_thread(shutil.copy, path, folder) for path in present]
    launch.prompt.append("\n".join(["These images come with the task:", *map(str, copies)]))


def _with_room(uow: UnitOfWork, task_id: str) -> Task:
    task = get_task(uow, task_id)
    if task.started_at:
        raise Conflict(f"Task {task.id} has started. Paste the image into its terminal instead.")
    if len(_images(uow, task.id)) >= MOST_IMAGES:
        raise Conflict(f"Task {task.id} already has {MOST_IMAGES} images, which is the limit.")
    return task


def _images(uow: UnitOfWork, task_id: str) -> list[Image]:
    query = sa.select(Image).where(_belongs_to(uow, task_id)).order_by(Image.created_at)
    return list(uow.session.scalars(query))


def _belongs_to(uow: UnitOfWork, task_id: str) -> sa.ColumnElement[bool]:
    """An attempt has the images of its task."""
    task = get_task(uow, task_id, even_deleted=True)
    return Image.task_id == (task.attempt_of or task.id)
