from dalang.core.events import Event


class KeptFilesForgotten(Event):
    type = "storage.kept_files_forgotten"
    kept_id: str
