"""Jobs from a CSV file, whose header may be in English or Indonesian."""

import asyncio
import re
from dataclasses import dataclass, field

from pydantic import ValidationError

from dalang.assistant.jobseeker import applications
from dalang.assistant.jobseeker.schemas import JobPosting, JobsImported, RefusedJob
from dalang.core.app import App
from dalang.core.csv_files import find_header, records
from dalang.core.errors import InvalidInput, TooLarge
from dalang.core.validation import describe

MOST_ROWS = 5000
LARGEST_FILE = 4 * 1024 * 1024
_SPELLINGS = {
    "job_url": ("joburl", "url", "link", "joblink", "tautan", "linklowongan", "urllowongan"),
    "job_title": ("jobtitle", "title", "job", "position", "role", "posisi", "judul", "lowongan"),
    "company": ("company", "companyname", "employer", "perusahaan", "namaperusahaan"),
    "portal": ("portal", "site", "situs"),
}
_FIELDS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}


@dataclass
class _Parsed:
    jobs: list[JobPosting] = field(default_factory=list)
    refused: list[RefusedJob] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


def _field_named(typed: str) -> str | None:
    return _FIELDS.get(re.sub(r"[\W_]", "", typed).casefold())


def _read(content: str) -> _Parsed:
    text = content.replace("\r", "\n")
    if not (found := find_header(text, _field_named, "job_url")):
        raise InvalidInput(
            "The file needs a header with a column called job_url. It may also have job_title, "
            "company and portal."
        )
    (delimiter, line, header), parsed = found, _Parsed()
    columns: dict[str, int] = {}
    for index, typed in enumerate(header):
        if (name := _field_named(typed)) and name in columns:
            raise InvalidInput(f"Line {line} has two columns for {name}. Remove or rename one.")
        if name:
            columns[name] = index
        elif typed.strip():
            parsed.ignored.append(typed.strip()[:60])
    for number, cells in records(text, delimiter):
        if number <= line or not "".join(cells).strip() or cells == header:
            continue
        if len(parsed.jobs) + len(parsed.refused) >= MOST_ROWS:
            raise TooLarge(f"The limit is {MOST_ROWS:,} jobs in a file. Split it.")
        fields = {name: cells[at].strip() for name, at in columns.items() if at < len(cells)}
        if "".join(cells[len(header) :]).strip():
            reason = f"It has more cells than the header. Quote text that holds {delimiter!r}."
        elif not fields.get("job_url"):
            reason = "It has no job_url."
        else:
            try:
                parsed.jobs.append(JobPosting(**fields))
                continue
            except ValidationError as error:
                reason = describe(error.errors())
        parsed.refused.append(RefusedJob(line=number, reason=reason))
    return parsed


async def import_jobs(app: App, user_id: str, content: str) -> JobsImported:
    """Good rows are queued whatever the others hold, and a mended file can be sent again."""
    parsed = await asyncio.to_thread(_read, content)
    added = len(await app.db.write(applications.add_new, user_id, parsed.jobs))
    return JobsImported(
        added=added,
        duplicates=len(parsed.jobs) - added,
        refused=parsed.refused,
        ignored_columns=parsed.ignored[:20],
    )
