"""The terminal socket's parameters and text frames. Binary frames are raw bytes, both ways."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from dalang.core.validation import Input, Output

Cols = Annotated[int, Field(ge=2, le=1000)]
Rows = Annotated[int, Field(ge=1, le=500)]


class ViewerOptions(BaseModel):
    cols: Cols = 120
    rows: Rows = 40
    #: Begin with the lines that have scrolled off the screen.
    history: bool = True
    #: The viewer sends `drawn` frames, and is sent no more than a window ahead of them.
    paced: bool = False
    #: A name that the viewer keeps across reconnections, so that `seq` can be checked.
    viewer: str | None = Field(None, pattern=r"^[A-Za-z0-9]{1,40}$")


class Keys(Input):
    type: Literal["input"]
    data: str = Field(repr=False)
    seq: int | None = Field(None, ge=1, le=2**53)


class Resize(Input):
    type: Literal["resize"]
    cols: Cols
    rows: Rows


class Drawn(Input):
    type: Literal["drawn"]
    bytes: int = Field(ge=0)


VIEWER_FRAME: TypeAdapter[Keys | Resize | Drawn] = TypeAdapter(
    Annotated[Keys | Resize | Drawn, Field(discriminator="type")]
)


class History(Output):
    text: str = Field(description="Earlier output and the screen, with colour codes.")


class Attachment(Output):
    path: str = Field(description="Where the agent can read the file.")
