"""The second guard: the only files that a chat can read."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from dalang.base.markdown.api import is_markdown
from dalang.base.projects.api import Project, tip_of
from dalang.core.app import App
from dalang.core.errors import InvalidInput, TooLarge
from dalang.core.unit_of_work import Paging, UnitOfWork
from dalang.people.portal import client_view
from dalang.people.portal.schemas import PortalDocument
from dalang.people.portal.terms import terms_of

MOST_DOCUMENTS, LARGEST_DOCUMENT = 100, 256 * 1024
_MOST_WORK, _MOST_RELEASES = Paging(500), Paging(30)


async def documents_of(app: App, project: Project) -> list[PortalDocument]:
    documents, allowlist = await app.db.read(_written_here, project)
    listed = list((await _blobs(project, allowlist)).items())[:MOST_DOCUMENTS]
    for number, (path, blob) in enumerate(listed, 1):
        # Named afresh, so that the model learns nothing of the repository's layout.
        stem = re.sub(r"\W+", "-", posixpath.splitext(posixpath.basename(path))[0])[:50]
        text = (await project.git.settled("cat-file", "blob", blob)).decode(errors="replace")
        documents.append(PortalDocument(name=f"{number}-{stem}.md", text=text))
    return documents


def lay_out(folder: Path, documents: Sequence[PortalDocument]) -> None:
    folder.mkdir(mode=0o700)
    for document in documents:
        (folder / document.name).write_text(document.text, encoding="utf-8")


async def check_allowlist(project: Project, allowlist: Sequence[str]) -> None:
    found = await _blobs(project, allowlist)
    for entry in allowlist:
        if not any(path == entry or path.startswith(f"{entry}/") for path in found):
            raise InvalidInput(
                f"{entry[:200]!r} is no Markdown file of up to {LARGEST_DOCUMENT // 1024} KiB on "
                "the base branch, nor a folder with one. Commit it there first."
            )
    if len(found) > MOST_DOCUMENTS:
        raise TooLarge(f"That is {len(found):,} documents; the limit is {MOST_DOCUMENTS}.")


async def _blobs(project: Project, allowlist: Sequence[str]) -> dict[str, str]:
    """By path. From the base branch, where no agent writes unreviewed, and never a link."""
    if not allowlist:
        return {}
    tip = await tip_of(project)
    listing = ("--literal-pathspecs", "ls-tree", "-rlz", tip.commit, "--", *allowlist)
    found = {}
    for entry in await project.git.fields(*listing):
        facts, _, path = entry.partition("\t")
        mode, _kind, blob, size = facts.split()
        if mode.startswith("100") and is_markdown(path) and int(size) <= LARGEST_DOCUMENT:
            found[path] = blob
    return found


def _written_here(uow: UnitOfWork, project: Project) -> tuple[list[PortalDocument], list[str]]:
    """The portal's own two views as documents, and the allowlist of the others."""
    summary = client_view.summary_of(uow, project)
    progress = [
        f"# Progress of {project.name} on {uow.now:%Y-%m-%d}\n",
        f"{summary.done} done, {summary.in_progress} in progress, {summary.planned} planned.\n",
    ]
    for work in client_view.work_of(uow, project, _MOST_WORK).items:
        when = f" on {work.done_at:%Y-%m-%d}" if work.done_at else ""
        progress.append(
            f"- {work.title or 'Technical work'}: {work.status.replace('_', ' ')}{when}"
        )
    changelog = [f"# Changelog of {project.name}"]
    for release in client_view.releases_of(uow, project, _MOST_RELEASES).items:
        heading = f"## {release.title or 'Update'} ({release.created_at:%Y-%m-%d})"
        changelog += [heading, release.body]
    written = [
        PortalDocument(name="progress.md", text="\n".join(progress)),
        PortalDocument(name="changelog.md", text="\n\n".join(changelog)),
    ]
    return written, terms_of(uow, project.id).documents
