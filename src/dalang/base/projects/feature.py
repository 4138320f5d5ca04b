from dalang.base.projects import routes
from dalang.base.projects.environment import give_shells_to_git
from dalang.base.projects.events import ProjectChanged, ProjectRemoved
from dalang.core.app import STARTUP
from dalang.core.events import SUBSCRIBERS, Subscriber
from dalang.core.plugins import Feature
from dalang.core.routing import ROUTERS
from dalang.system.git import outlast_orphans

FEATURE = Feature(
    ROUTERS.add(routes.router),
    STARTUP.add(lambda app: app.db.read(give_shells_to_git), lambda app: outlast_orphans()),
    SUBSCRIBERS.add(
        Subscriber(ProjectChanged, give_shells_to_git),
        Subscriber(ProjectRemoved, give_shells_to_git),
    ),
)
