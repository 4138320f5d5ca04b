"""What other features may use of this one."""

from dalang.connect.webhooks.models import Delivery, DeliveryState
