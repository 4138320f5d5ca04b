from dalang.work.tasks.api import TaskEvent


class ImageAdded(TaskEvent):
    type = "image.added"
    image_id: str
