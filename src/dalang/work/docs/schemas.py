from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field

from dalang.core.validation import TEXT, Input, Output

PathQuery = Annotated[str, Query(max_length=4096, description="From the repository's top."), TEXT]


class DocEntry(Output):
    path: str
    title: str
    excerpt: str | None = Field(description="Where a search first matched its text.")
    notice: str | None = Field(description="Why it cannot be shown: it is huge, binary or a link.")


class DocOut(Output):
    path: str
    size: int
    text: str | None
    notice: str | None = Field(description="Why there is no text.")


class BrokenLinkOut(Output):
    path: str
    target: str


class CoverageOut(Output):
    index: str | None
    total: int
    percent: float
    linked: list[str]
    unlinked: list[str]
    broken: list[BrokenLinkOut] = Field(
        description="Links from a linked document to one that does not exist, 1,000 at most."
    )


class IndexChoice(Input):
    path: Annotated[str, Field(max_length=4096), TEXT] | None = Field(
        description="Null finds it again at docs/README.md, internal/docs/README.md or README.md."
    )


class IndexOut(Output):
    chosen: str | None


class TaskDoc(Output):
    path: str
    relation: Literal["added", "changed", "cited"]
