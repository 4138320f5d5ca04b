"""Only the files: these tests never call this machine's service manager."""

import plistlib
import shlex
from pathlib import Path

from tests.support.shell import Shell

SYSTEMD, LAUNCHD = (("--manager", name, "--file-only") for name in ("systemd", "launchd"))


def test_the_systemd_unit_spares_runs_and_has_the_users_path(shell: Shell) -> None:
    path = shell.env["PATH"] + ':/opt/my "tools" 100%'
    user = shell.with_env(PATH=path, ANTHROPIC_API_KEY="secret")
    unit = Path(user.json("service", "install", *SYSTEMD)["path"])
    assert unit.parent == shell.cwd / ".config/systemd/user"
    values = dict(line.split("=", 1) for line in unit.read_text().splitlines() if "=" in line)
    assert values["KillMode"] == "process"
    assert f"PATH={path.replace('%', '%%')}" in shlex.split(values["Environment"])
    assert "secret" not in unit.read_text()
    assert "Usage: dalang serve" in shell.ok(*shlex.split(values["ExecStart"]), "--help")

    user.dalang("service", "uninstall", *SYSTEMD)
    assert not unit.exists()
    assert "No service" in user.dalang("service", "uninstall", *SYSTEMD)


def test_the_launchd_job_spares_runs_and_stays_stopped(shell: Shell) -> None:
    file = Path(shell.with_env(DALANG_HOME="").json("service", "install", *LAUNCHD)["path"])
    assert file == shell.cwd / "Library/LaunchAgents/dev.dalang.server.plist"
    job = plistlib.loads(file.read_bytes())
    assert (job["AbandonProcessGroup"], job["ProcessType"]) == (True, "Interactive")
    assert job["KeepAlive"] == {"SuccessfulExit": False}
    assert job["EnvironmentVariables"]["PATH"] == shell.env["PATH"]
    assert job["EnvironmentVariables"]["DALANG_HOME"] == str(shell.cwd / ".dalang")
