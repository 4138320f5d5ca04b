"""What every probe does: find the program and compare its version with the tested one."""

import re
import shlex
import shutil
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dalang.agents.base import Adapter, Launch, Readiness
from dalang.core.errors import DalangError
from dalang.system import process

_TIMEOUT = 20


def find_program(adapter: Adapter) -> str | None:
    return shutil.which(adapter.command[0], path=adapter.env.get("PATH"))


def not_found(adapter: Adapter, remedy: str) -> Readiness:
    return Readiness(
        problem=f"Agent '{adapter.name}' needs the program '{adapter.command[0]}', which was not "
        f"found or is not executable. {remedy}, or set `command` under [agents.{adapter.name}] in "
        "config.toml."
    )


@dataclass(frozen=True)
class Login:
    """Which login a run would use, or why it has none."""

    description: str | None = None
    problem: str | None = None
    warning: str | None = None


class ProbedAdapter(Adapter):
    """A CLI that can say its version and its login."""

    title: ClassVar[str]
    install_command: ClassVar[str]

    @abstractmethod
    async def find_login(self) -> Login:
        """Ask the CLI. Its credentials are never read."""

    def logged_out(self, login_command: str, home_variable: str) -> Login:
        command = self._in_own_home(login_command, home_variable)
        return Login(problem=f"{self.title} is not logged in. Run `{command}`.")

    def log_in_again(self, login_command: str, home_variable: str) -> str:
        command = self._in_own_home(login_command, home_variable)
        return f"Run `{command}`, or renew its API key, and then try again."

    def _in_own_home(self, command: str, home_variable: str) -> str:
        folder = self.env.get(home_variable)
        return f"{home_variable}={shlex.quote(folder)} {command}" if folder else command

    async def ask_cli(
        self, *arguments: str, env: Mapping[str, str] | None = None, stdin: bytes | None = None
    ) -> process.Finished:
        return await process.run(
            [*self.command, *arguments],
            timeout=_TIMEOUT,
            env={**self.env, **(env or {})},
            stdin=stdin,
            cwd=Path("/"),  # away from any repository, so that no project's settings apply
        )

    async def probe(self, sandbox: Launch | None = None) -> Readiness:
        path = find_program(self)
        if path is None:
            return not_found(self, f"Install {self.title} with `{self.install_command}`")
        remedy = f"Reinstall it with `{self.install_command}`."
        if sandbox:
            remedy = (
                "That was in the sandbox, where its runs start. If it works outside, add what it "
                "lacks to sandbox.readable or sandbox.passed_variables."
            )
        try:
            said = await self._ask_version(sandbox)
            found = re.search(r"\d+(\.\d+)+", said.text)
            if not said.ok or not found:
                complaint = said.complaint or "it printed nothing"
                return Readiness(path, problem=f"`{path} --version` failed: {complaint}. {remedy}")
            login = await self.find_login()
        except (DalangError, OSError) as error:
            return Readiness(path, problem=f"{self.title} does not run: {error} {remedy}")
        warnings = filter(None, (login.warning, self._version_warning(found[0])))
        return Readiness(
            path, found[0], login.description, login.problem, " ".join(warnings) or None
        )

    async def _ask_version(self, sandbox: Launch | None) -> process.Finished:
        if sandbox is None:
            return await self.ask_cli("--version")
        argv = [*sandbox.argv, *self.command, "--version"]
        return await process.run(argv, timeout=_TIMEOUT, env=sandbox.env, cwd=Path("/"))

    def _version_warning(self, version: str) -> str | None:
        tested = self.tested_version
        if tested is None or version == tested:
            return None
        if version_numbers(version) > version_numbers(tested):
            return (
                f"{self.title} {version} is newer than {tested}, the version Dalang was tested "
                "with. If runs misbehave, update Dalang."
            )
        return (
            f"{self.title} {version} is older than {tested}, the version Dalang was tested with. "
            f"If runs misbehave, update it with `{self.install_command}`."
        )


def version_numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
