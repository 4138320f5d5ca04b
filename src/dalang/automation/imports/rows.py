"""One task as a file gives it."""

from dataclasses import dataclass, field

from dalang.core.errors import TooLarge

MOST_ROWS = 20_000


@dataclass(eq=False)
class Row:
    line: int
    title: str = ""
    #: Paragraphs.
    text: list[str] = field(default_factory=list)
    #: Priority, flow and the like, as typed.
    settings: dict[str, str] = field(default_factory=dict)
    #: The ids by which other rows may name it, among the rows of the same `scope`.
    keys: list[str] = field(default_factory=list)
    scope: str = ""
    #: Its issue's key or address, else its file.
    origin: str = ""
    has_own_origin: bool = False
    #: Typed by hand, so a name that fits nothing is a slip.
    after: list[str] = field(default_factory=list)
    #: A tracker's links, which may lead out of the file.
    blocked_by: list[str] = field(default_factory=list)
    blocks: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    parent: "Row | None" = field(default=None, repr=False)
    #: In a plan, a row waits for the stage before its own.
    stage: int | None = None
    #: An epic only groups its children, and a step is folded into its parent's text.
    is_epic: bool = False
    is_step: bool = False
    is_folded: bool = False
    rank: str = ""
    #: Why it is no open work.
    skip: str | None = None
    is_given_up: bool = False
    problem: str | None = None
    notes: list[str] = field(default_factory=list)

    def finish(self) -> None:
        self.skip = self.skip or "It is done."

    def give_up(self, sign: str) -> None:
        self.skip, self.is_given_up = f"It was given up or put off ({sign[:60]}).", True


@dataclass
class Parsed:
    rows: list[Row]
    #: What was read past, which a person may not expect.
    notes: list[str] = field(default_factory=list)
    #: Whether a row's `line` is only its place in a list.
    is_json: bool = False
    #: Stands in the text of each task of a plan, as plans share titles such as "Update the docs".
    plan: str = ""


def check_count(rows: int) -> None:
    if rows > MOST_ROWS:
        raise TooLarge(f"The file has more than {MOST_ROWS:,} rows. Export only the open ones.")


def plain(text: str) -> str:
    return " ".join(text.split()).casefold()
