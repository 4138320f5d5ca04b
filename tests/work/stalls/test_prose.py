import pytest

from dalang.work.stalls.prose import asks


@pytest.mark.parametrize(
    "message",
    [
        "Which colour should the fence be?",
        "Should it be **red or blue?** I have no preference.",
        "Which database do you want?\n\n1. SQLite\n2. Postgres\n3. MySQL\n\nBoth work.",
        "There are two ways. Let me know which you prefer.",
        "I need your API endpoint before I can go on.",
        "Do you want me to keep the old route, or remove it?",
        "柵は何色にしますか\uff1f",
    ],
)
def test_a_question(message):
    assert asks(message)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "All done. Anything else?",
        "It is fixed. Would you like me to add a test too?",
        "Done. Let me know if you need more.",
        "It now uses `a ? b : c` and calls https://example.com/?q=1",
        "The new code:\n```\nvalid?\n```",
        "Why did it fail?\nThe path was wrong.\nI fixed it.\nThe tests pass.",
    ],
)
def test_no_question(message):
    assert not asks(message)
