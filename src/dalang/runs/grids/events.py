from dalang.core.events import Event


class GridsSaved(Event):
    type = "grid.saved"
    revision: int
