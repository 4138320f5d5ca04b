import pytest

from dalang.runs.questions.prefixes import is_covered, prefixes_of


@pytest.mark.parametrize(
    ("command", "offered"),
    [
        ("pytest tests/x.py -q 2>&1 | tail -15", ["pytest"]),
        ("cd web && npm run build && git push origin HEAD", ["npm run build", "git push"]),
        ("CI=1 uv run python -m pytest -x | grep -i fail", ["CI=1 uv run python -m pytest"]),
        ("docker compose up -d", ["docker compose up"]),
        ("./scripts/test --quick", ["./scripts/test"]),
        *((command, []) for command in ("python3 -c 'print(1)'", "python3", "rm -rf build")),
        *((command, []) for command in ("git -C .. push", "sudo make install", "sh x", "make")),
        *((command, []) for command in ("pytest > out", "pytest $(ls)", "pytest &", "'open", "")),
    ],
)
def test_what_an_always_stands_for(command, offered):
    assert prefixes_of(command) == offered


@pytest.mark.parametrize("command", ["pytest", "cd a && pytest -k 'x or y' | head -n 5; git push"])
def test_a_prefix_covers_other_arguments(command):
    assert is_covered(command, ["pytest", "git push"])


@pytest.mark.parametrize(
    "command",
    [
        *("pytest2", "git pull", "pytest; cat key", "pytest\ncat key", "pytest `cat key`"),
        *("pytest | head key", "pytest | grep x key", "pytest | grep -r x", "pytest | grep 1 2"),
        *("pytest | grep -f key", "pytest | tail *", "pytest > ~/.bashrc", "pytest <(cat key)"),
        *("cd /etc && pytest", "cd ../other; pytest", "PATH=. pytest", "pytest & cat key"),
    ],
)
def test_a_prefix_covers_no_other_program_or_file(command):
    assert not is_covered(command, ["pytest", "git push"])
