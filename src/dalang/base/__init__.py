"""What every other area stands on: people, projects, prompts and the sandbox."""

from dalang.core.areas import Area

AREA = Area(
    __name__,
    features=("accounts", "notifications", "projects", "prompts", "markdown", "sandbox"),
    settings={"tokens": ".accounts.settings", "sandbox": ".sandbox.settings"},
)
