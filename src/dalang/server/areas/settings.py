from enum import StrEnum
from typing import Annotated, ClassVar

from pydantic import Field

from dalang.core.settings import Section
from dalang.core.validation import ANY_CASE


class Area(StrEnum):
    AUTOMATION = "automation"
    CODE = "code"
    GRIDS = "grids"
    CREW = "crew"
    PEOPLE = "people"
    ASSISTANTS = "assistants"
    MACHINES = "machines"


class PageSettings(Section):
    table: ClassVar[str] = "page"

    areas: list[Annotated[Area, ANY_CASE]] = Field(
        [], description="The optional areas that the sidebar shows, besides those that are in use."
    )
