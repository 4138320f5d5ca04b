import pytest

from dalang.agents.read_only import why_not_reading


@pytest.mark.parametrize(
    "command",
    [
        "cat README.md",
        "ls src/*.py",
        "rg -n 'a|b$' src",
        'grep -rn "x; y" --file=patterns .',
        "git --no-pager diff --text HEAD~1 -- src",
        "git log --oneline -5",
        "sed -n '10,20p;$p' a.py",
        "find . -name '*.py'",
    ],
)
def test_a_plain_reading_command_passes(command):
    assert why_not_reading(command) is None


@pytest.mark.parametrize(
    "command",
    [
        *("", "touch a", "/bin/cat a", "./cat a", "A=1 cat a", "cat 'a", "cat a\ntouch b"),
        *("cat a > b", "cat a | tee b", "cat a; touch b", "cat a && touch b", "cat <(touch b)"),
        *("cat $HOME", 'cat "$(touch b)"', "cat `touch b`", 'cat "\'" > b "\'"', "cat \\' > b \\'"),
        *("git commit", "git -c core.pager=x log", "git --no-pager stash", "git grep -nOx a"),
        *("git diff --output=b", "git log --outp b", "git diff --ext-diff", "git show --textconv"),
        *("rg --pre x a", "rg '--pre'=x a", "rg a *", "rg {--pre,x} a", "grep --filter=x a"),
        *("sed -i s/a/b/ a", "sed -n 'w b' a", "sed -n 1p -i a", "sed -n '1p;e x' a", "sed 1d a"),
        *("find . -delete", "find . -exec rm '{}' +", "find . -fprint b"),
    ],
)
def test_anything_else_is_refused(command):
    assert why_not_reading(command)


def test_rg_must_ignore_a_config_file():
    assert "--no-config" in why_not_reading("rg a", has_rg_config=True)
    assert why_not_reading("rg --no-config a", has_rg_config=True) is None
