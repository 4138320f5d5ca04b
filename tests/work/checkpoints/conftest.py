from pathlib import Path

import pytest

from tests.support.shell import Shell


@pytest.fixture
def bare(tmp_path: Path) -> Shell:
    """A repository without checkpoints."""
    return Shell.fresh(tmp_path).new_repo()


@pytest.fixture
def installed(bare: Shell) -> Shell:
    bare.dalang("checkpoint", "install")
    bare.git("add", "--all")
    bare.git("commit", "-qm", "Install checkpoints")
    return bare
