from dalang.core.events import Event


class ProjectAdded(Event):
    type = "project.added"


class ProjectChanged(Event):
    type = "project.changed"
    fields: list[str]


class ProjectRenamed(Event):
    """Its rows have the new id already. A subscriber that needs the old one refuses by raising."""

    type = "project.renamed"

    before: str


class ProjectRemoved(Event):
    """A subscriber that still needs the project refuses by raising."""

    type = "project.removed"
