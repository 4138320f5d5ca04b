import pytest

from dalang.people.portal.notes import screened
from dalang.people.portal.reply_filter import Screen


@pytest.mark.parametrize(
    ("notes", "shown"),
    [
        (
            "### New\n\n- Dark mode\n  at night\n- Tags",
            "### New\n\n- Dark mode\n  at night\n- Tags",
        ),
        ("- Settings are read\n  from config.json\n  instead of the menu\n- Tags", "- Tags"),
        ("Orders are kept\nunless keep_orders is off.\n\nThanks!", "Thanks!"),
        ("### New\n- Use `x`\n### Fixed\n- Totals", "### Fixed\n\n- Totals"),
        ("Faster.\n\nTo switch it on:\n\n```\nfast\n\non\n```\n\nEnjoy.", "Faster.\n\nEnjoy."),
        ("We added:\n\n- src/a.py\n- Tags", "We added:\n\n- Tags"),
    ],
)
def test_a_point_is_shown_whole_or_not_at_all(notes, shown):
    assert screened(Screen([], [], []), notes) == shown
