"""Outside services: GitHub, webhooks, Telegram and Prometheus."""

from dalang.core.areas import Area, Use

AREA = Area(
    __name__,
    features=("github", "pulls", "webhooks", "telegram", "metrics"),
    settings={"pulls": ".pulls.settings", "telegram": ".telegram.settings"},
    is_optional=True,
    needs=("automation",),
    tables=(
        *("pulls", "pull_notes", "webhooks", "webhook_deliveries", "telegram_outbox"),
        *("telegram_chats", "telegram_offsets"),
    ),
    paths=(
        *("/api/github", "/api/pulls", "/api/tasks/*/pull", "/api/webhooks"),
        *("/api/webhook-deliveries", "/api/webhook-events", "/api/telegram"),
        *("/api/run/telegram", "/metrics"),
    ),
    uses=[
        Use("landings", "destination", ["pull-request"], ["landing.requested"]),
        Use("runs", "kind", ["operator"]),
    ],
)
