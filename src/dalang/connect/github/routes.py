from dalang.connect.github import login
from dalang.connect.github.schemas import LoginOut
from dalang.core.access import ADMIN
from dalang.core.http import CurrentApp
from dalang.core.routing import Router

router = Router(tags=["github"], access=ADMIN)


@router.get("/github")
async def get_github_login(app: CurrentApp) -> LoginOut:
    return login.show_login(app)


router.serve("PUT /github", login.log_in, name="log_in_to_github")
router.serve("DELETE /github", login.log_out, name="log_out_of_github")
