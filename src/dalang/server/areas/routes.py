from dalang.core.access import ADMIN
from dalang.core.routing import Router
from dalang.server.areas import service

router = Router(tags=["areas"], access=ADMIN)


router.serve(
    "GET /areas",
    service.list_areas,
    description="The page's optional areas. Hiding one changes nothing but the sidebar.",
)
