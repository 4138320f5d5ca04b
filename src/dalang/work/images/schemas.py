from dalang.core.validation import Output


class ImageOut(Output):
    id: str
    format: str
