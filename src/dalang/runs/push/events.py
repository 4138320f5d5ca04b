from dalang.core.events import Event


class SubscriptionChanged(Event):
    type = "push.subscription_changed"
