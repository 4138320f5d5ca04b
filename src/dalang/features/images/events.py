from dalang.features.tasks.events import TaskEvent


class ImageAdded(TaskEvent):
    type = "image.added"
    image_id: str
