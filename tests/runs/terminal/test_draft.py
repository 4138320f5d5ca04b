import pytest

from dalang.runs.terminal.draft import Draft, is_typed


@pytest.mark.parametrize(
    "keys",
    [
        "half a sent",
        "é",
        "ab\x7f",
        "sent\rand more",
        "two words\x17",
        "\x1b[200~pasted\rlines\r\x1b[201~",
        "continued\\\r",
        "alt enter\x1b\r",
        "one\ntwo\x15",
        "\x1b[A",
        "text\x1b",
        "x" * 5000 + "\x7f" * 4999,
    ],
    ids=lambda keys: repr(keys[:30]),
)
def test_keys_that_leave_text_in_the_box(keys: str) -> None:
    assert Draft().after(keys.encode()).exists


@pytest.mark.parametrize(
    "keys",
    [
        "sent\r",
        "dropped\x03",
        "erased\x15",
        "é漢\x7f\x7f",
        "word \x17",
        "\x1b[200~pasted\x1b[201~\r",
        "\x1b[?1;2c\x1b[>0;276;0c\x1b[12;1R",
        "\x1b[I\x1b[O",
        "\x1b]11;rgb:1414/1212/0f0f\x1b\\\x1bP>|xterm.js(6.0)\x1b\\",
        "\x1b[<0;10;10M\x1b[M !!",
        "\x1b\x1b[Z\x1b[D",
    ],
    ids=repr,
)
def test_keys_that_leave_the_box_empty(keys: str) -> None:
    assert not Draft().after(keys.encode()).exists


def test_a_paste_may_span_frames() -> None:
    assert Draft().after(b"\x1b[200~line").after(b"\r").after(b"\x1b[201~").exists


def test_a_draft_from_before_a_restart_is_not_erased_by_backspace() -> None:
    inherited = Draft(unseen=True)
    assert inherited.after(b"a\x7f\x7f").exists
    assert not inherited.after(b"\r").exists


def test_what_a_terminal_reports_by_itself_is_not_typing():
    reports = b"\x1b[?1;2c\x1b[>0;276;0c\x1b[I\x1b[?2026;2$y\x1b]11;rgb:0000/00ff/0000\x1b\\"
    assert not is_typed(reports)
    for keys in (b"x", b"\r", b"\x1b", b"\x1b[A", b"\x1b[<0;3;4M", b"\x1b]11;ls\r\x07"):
        assert is_typed(reports + keys)
