from pydantic import Field

from dalang.core.validation import Input, Output
from dalang.runs.runs.api import AgentName


class MethodReadiness(Output):
    """What one agent lacks. That never keeps a task from starting."""

    agent: str
    ready: bool
    missing_packages: list[str]
    missing_skills: list[str]
    install_command: str | None


class MethodOut(Output):
    id: str
    title: str
    description: str
    spec_folder: str
    plan_folder: str
    skills: dict[str, list[str]] = Field(description="By phase.")
    exit_skills: list[str]
    packages: list[str]
    readiness: list[MethodReadiness]


class Installation(Input):
    agent: AgentName | None = None
    project: AgentName | None = Field(
        None, description="Where its terminal is listed. Default: the first project."
    )
