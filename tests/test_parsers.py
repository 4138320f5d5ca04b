"""What Dalang's own parsers are given comes from agents and people, and may be anything."""

from contextlib import suppress
from datetime import UTC, datetime

from hypothesis import assume, example, given
from hypothesis import strategies as st

from dalang.agents.terminal.screen import InputBox, Screen, read_input_box
from dalang.automation.lead.cases import Case, Option
from dalang.automation.lead.models import Action, Decision, Result, Source
from dalang.automation.lead.verdicts import Verdict, judge
from dalang.core.errors import InvalidInput
from dalang.crew.mail import markdown
from dalang.crew.mail.models import Mail
from dalang.runs.terminal.draft import Draft
from dalang.work.checkpoints import wal


def soup(*pieces):
    """The parser's own words, which chance would never spell, among any text."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=6), max_size=25).map("".join)


ESCAPES = ("\x1b[2m", "\x1b[7m", "\x1b[38;5;1m", "\x1b[", "\x1b]", "\x1b[200~", "\x1b[201~", "\x1b")
MAIL = (
    "To: ",
    "api-",
    "**Priority:** ",
    "urgent",
    "Subject:",
    "Reply-To:",
    "# ",
    "---",
    "\r",
    "\n",
)
CHOICES = ("1", "2.", "option 3", "#9999", "Keep", "Keep: both", "Drop", " - ", "١", "²")


@given(soup("## ", "chain", "next:", "updated: ", "- [x]", "wf: ", "done=", "9" * 12, "+99", "\n"))
def test_a_checkpoint_always_parses(text):
    assert all("\n" not in step.text for step in wal.parse(text).steps)


@given(soup(*MAIL))
def test_a_mail_is_read_or_refused_with_a_reason(text):
    with suppress(InvalidInput):
        mail = markdown.parse(text, "api-note.md", ["api-"])
        assert mail.subject.strip()
        assert "\n" not in mail.subject


@given(soup(*MAIL), soup(*MAIL))
def test_no_subject_or_body_changes_a_mails_header(subject, body):
    letter = Mail(id="m", sender="ui-", recipient="api-", priority="low", body=body)
    letter.subject, letter.created_at = " ".join(["About", *subject.split()]), datetime.now(UTC)
    with suppress(InvalidInput):
        read = markdown.parse(markdown.render(letter), "note.md", [])
        assert (read.to, read.priority, read.reply_to) == ("api-", "low", None)


@example(["────", "❯ \x1b[2ma hint"], 2, 1)
@given(
    st.lists(soup(*ESCAPES, "❯ ", "────", "  "), max_size=5), st.integers(0, 3), st.integers(0, 6)
)
def test_tmux_output_is_an_empty_box_only_with_the_cursor_at_its_mark(lines, x, y):
    box = read_input_box(
        Screen(lines=lines, cursor_x=x, cursor_y=y, cursor_visible=True), "❯", border="─"
    )
    assert box is not InputBox.EMPTY or (x == 2 and "❯" in lines[y] and "─" in lines[y - 1])


@given(soup(*ESCAPES, "\r", "\x7f", "\x15", "\x17", "\\"), st.binary(max_size=4))
def test_text_typed_after_any_keys_counts_as_a_draft(keys, noise):
    assert Draft().after(keys.encode() + noise).after(b"word").exists


@example(["option 3"], None, ["docs/../.."])
@given(
    st.lists(soup(*CHOICES), max_size=3),
    st.none() | st.sampled_from([*Action, "LAND", "none", "rm -rf"]),
    st.lists(soup("../", "/", "C:\\", "://", "docs"), max_size=3),
)
def test_a_verdict_decides_only_what_its_case_offers(choices, action, references):
    labels = ["Keep: both", "Keep: mine", "Drop"]
    options = [Option(label=label) for label in labels]
    case = Case(source=Source.QUESTION, project=None, question="?", options=options, min_choices=1)
    assume("\0" not in "".join(choices + references))  # the model of a verdict refuses it
    verdict = Verdict(decision="So", choices=choices, action=action, references=references)
    judge(case, verdict, decision := Decision(source=case.source, notes=[]))
    if decision.result is Result.DECIDED:
        assert decision.action == Action.ANSWER
        assert decision.choices in [[label] for label in labels]
    assert not any(path[0] == "/" or ".." in path.split("/") for path in decision.references)
