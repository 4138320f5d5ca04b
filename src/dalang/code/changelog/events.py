from dalang.core.events import Event


class EntryEvent(Event):
    entry_id: str


class EntryRequested(EntryEvent):
    type = "changelog.requested"


class EntryWritten(EntryEvent):
    type = "changelog.written"
    fallback: bool


class EntryEdited(EntryEvent):
    type = "changelog.edited"


class EntryDeleted(EntryEvent):
    type = "changelog.deleted"
