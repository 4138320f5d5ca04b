"""What the lock file promises installs everywhere, with no compiler."""

import tomllib
from pathlib import Path

import pytest
from packaging.markers import Marker

PACKAGES = tomllib.loads((Path(__file__).parents[1] / "uv.lock").read_text())["package"]


@pytest.mark.parametrize(
    ("system", "machine", "tag"),
    [
        ("darwin", "x86_64", "macosx"),
        ("darwin", "arm64", "macosx"),
        ("linux", "x86_64", "manylinux"),
        ("linux", "aarch64", "manylinux"),
    ],
)
def test_each_compiled_package_has_a_wheel(system, machine, tag):
    here = {"sys_platform": system, "platform_machine": machine}
    lacking = []
    for package in PACKAGES:
        forks = package.get("resolution-markers")
        wheels = [wheel["url"] for wheel in package.get("wheels", ())]
        if wheels and (not forks or any(Marker(fork).evaluate(here) for fork in forks)):
            fit = [w for w in wheels if tag in w and (machine in w or "universal2" in w)]
            if not (fit or any("none-any" in wheel for wheel in wheels)):
                lacking.append(package["name"])
    assert lacking == ["pywin32"]  # which only Windows installs
