"""What other features may use of this one."""

from dalang.work.images.service import image_format
