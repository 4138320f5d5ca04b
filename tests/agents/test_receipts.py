import pytest

from dalang.agents.terminal.receipts import acknowledges

LONG = "Please rename the helper, and then run all of the tests again."


@pytest.mark.parametrize(
    ("typed", "prompt"),
    [("👍", "Do it"), ("👍", "👎"), ("no", "I know"), ("no", "no way"), ("?", "!"), ("x<1", "x>1")],
)
def test_another_prompt_acknowledges_nothing(typed, prompt):
    assert not acknowledges(prompt, typed)


@pytest.mark.parametrize(
    ("typed", "prompt"),
    [
        ("👍", "👍"),
        ("a\tb\nc", '<pasted_content id="1">\na    b\nc\n</pasted_content id="1">'),
        (LONG, f"{LONG} Thanks"),
    ],
)
def test_its_own_words_do_however_the_cli_wraps_them(typed, prompt):
    assert acknowledges(prompt, typed)


def test_after_an_interruption_it_is_the_last_lines():
    assert acknowledges("Do it\n\nno", "no", follows_a_prompt=True)
    assert not acknowledges("Play the piano", "no", follows_a_prompt=True)
