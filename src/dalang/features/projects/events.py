from dalang.core.events import Event


class ProjectAdded(Event):
    type = "project.added"


class ProjectChanged(Event):
    type = "project.changed"
    fields: list[str]


class ProjectRemoved(Event):
    """A subscriber that still needs the project refuses by raising."""

    type = "project.removed"
