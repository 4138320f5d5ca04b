from dalang.connect.github import login
from dalang.connect.github.schemas import LoginOut, NewLogin
from dalang.core.access import ADMIN
from dalang.core.http import CurrentActor, CurrentApp
from dalang.core.routing import Router

router = Router(tags=["github"], access=ADMIN)


@router.get("/github")
async def get_github_login(app: CurrentApp, actor: CurrentActor) -> LoginOut:
    return login.show_login(app, actor)


@router.put("/github")
async def log_in_to_github(new: NewLogin, app: CurrentApp, actor: CurrentActor) -> LoginOut:
    return await login.log_in(app, actor, new)


@router.delete("/github")
async def log_out_of_github(app: CurrentApp, actor: CurrentActor) -> LoginOut:
    return await login.log_out(app, actor)
