"""The team's board, tickets and the clients' portal."""

from dalang.core.areas import Area

AREA = Area(
    __name__,
    features=("team", "tickets", "portal"),
    settings={"tickets": ".tickets.settings", "portal": ".portal.settings"},
    is_optional=True,
    needs=("code", "connect"),
    tables=(
        *("members", "cards", "desks", "tickets", "ticket_attachments", "portal_terms"),
        *("portal_grants", "portal_chats", "portal_exchanges", "portal_drafts"),
    ),
    paths=(
        *("/api/board", "/api/cards", "/api/members", "/api/desks", "/api/tickets", "/api/help"),
        *("/help", "/help.html", "/api/portal", "/portal"),
    ),
    is_public=True,
)
