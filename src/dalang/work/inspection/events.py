from dalang.core.events import Event


class LostRefsChanged(Event):
    type = "lost_refs.changed"
