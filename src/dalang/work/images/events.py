from dalang.work.tasks.events import TaskEvent


class ImageAdded(TaskEvent):
    type = "image.added"
    image_id: str
