"""The tasks that a breakdown proposes, as the rows of an import."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, ValidationError

from dalang.automation.imports.api import Parsed, Row, plain
from dalang.core.errors import InvalidInput
from dalang.core.validation import ANY_CASE, ONE_LINE, Input, describe
from dalang.work.tasks.api import Priority, Prose, Title

MOST_TASKS = 200
_Key = Annotated[str, Field(max_length=200), ONE_LINE]


class Proposal(Input):
    """It has no field that could choose an agent, a command or a branch."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: _Key
    title: Title
    body: Prose = ""
    flow: Annotated[Literal["quick", "feature", "bug", "goal", "audit"], ANY_CASE] = "quick"
    priority: Annotated[Priority, ANY_CASE] = Priority.MEDIUM
    after: list[_Key] = Field(default=[], max_length=MOST_TASKS)
    done_when: Prose = ""
    constraints: Prose = ""


class Manifest(Input):
    tasks: list[Proposal] = Field(min_length=1, max_length=MOST_TASKS)


def read_manifest(text: str, prd: str | None) -> Parsed:
    """Each task cites the PRD, so that its agent reads it and it counts towards it."""
    try:
        proposals = Manifest.model_validate_json(text).tasks
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput(
            describe(error.errors()) if first["loc"] else f"{first['msg']}."
        ) from None
    for field in ("id", "title"):
        names = [plain(getattr(proposal, field)) for proposal in proposals]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InvalidInput(f"Two tasks have the {field} {twice[:60]!r}.")
    rows = []
    for place, proposal in enumerate(proposals, 1):
        settings = proposal.model_dump(mode="json", exclude={"id", "title", "body", "after"})
        body = [proposal.body, f"This is a part of the PRD `{prd}`." if prd else ""]
        rows.append(Row(place, proposal.title, body, settings, [proposal.id], after=proposal.after))
    return Parsed(rows)
