from typing import Annotated, Self

from pydantic import Field, model_validator

from dalang.core.validation import ONE_LINE, Input

MOST_GRIDS, MOST_PANES = 50, 16
Id = Annotated[str, Field(pattern=r"^[0-9a-z-]{1,40}$")]


class Grid(Input):
    id: Id
    name: Annotated[str, Field(max_length=60), ONE_LINE]
    runs: list[Id] = Field(max_length=MOST_PANES, description="In reading order.")


class Grids(Input):
    revision: int = Field(
        ge=0, description="To save, give the revision that your change was made on."
    )
    grids: list[Grid] = Field(max_length=MOST_GRIDS)

    @model_validator(mode="after")
    def _each_id_once(self) -> Self:
        lists = [[grid.id for grid in self.grids], *(grid.runs for grid in self.grids)]
        if any(len(set(ids)) < len(ids) for ids in lists):
            raise ValueError("a grid, or a run within one grid, is listed twice")
        return self
