from dalang.core.access import needs
from dalang.core.actors import Capability
from dalang.core.routing import Router
from dalang.runs.conversation import service

router = Router(
    prefix="/runs/{run_id}/conversation", tags=["runs"], access=needs(Capability.RUNS_READ)
)
router.serve(
    "GET",
    service.list_items,
    name="get_conversation",
    description="The latest items, oldest first. `conversation.changed` events tell of new ones.",
)
router.serve("GET /{item_id}", service.show_item, name="get_conversation_item")
