import pytest

from dalang.agents.signals import Choice, QuestionPart
from dalang.core.errors import InvalidInput
from dalang.runs.questions.answers import Decision, read_answers, read_decision


def part(*labels: str, multiple: bool = False) -> QuestionPart:
    return QuestionPart("Which?", choices=tuple(map(Choice, labels)), multiple=multiple)


@pytest.mark.parametrize(
    ("parts", "typed", "answers"),
    [
        ([part("Red", "Dark blue")], ["2"], ["Dark blue"]),
        ([part("Red", "Dark blue")], ["dark", "BLUE"], ["Dark blue"]),
        ([part("Red", "Blue")], ["3"], ["3"]),
        ([part("Red", "Blue")], ["1,2"], ["1,2"]),
        ([part("4", "2", "1")], ["1"], ["1"]),
        ([part("5", "10")], ["2"], ["2"]),
        ([part("mb", "MB")], ["mb"], ["mb"]),
        ([part()], ["my", "own", "words"], ["my own words"]),
        ([part("Ham", "Egg", "Leek", multiple=True)], ["3", "ham", "1"], ["Leek, Ham"]),
        ([part("Ham", "Egg", multiple=True)], ["1,2"], ["Ham, Egg"]),
        ([part("Ham", "Egg", multiple=True)], ["no", "ham"], ["no ham"]),
        ([part("Red", "Blue"), part()], ["1", "Ada L."], ["Red", "Ada L."]),
    ],
)
def test_a_number_or_a_label_picks_and_the_rest_is_text(
    parts: list[QuestionPart], typed: list[str], answers: list[str]
) -> None:
    assert read_answers(parts, typed) == answers


@pytest.mark.parametrize("typed", [["a"], ["a", "b", "c"], ["a", " "]])
def test_every_part_needs_its_answer(typed: list[str]) -> None:
    with pytest.raises(InvalidInput):
        read_answers([part(), part()], typed)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (["ALLOW"], (Decision.ALLOW, "")),
        (["y"], (Decision.ALLOW, "")),
        (["always"], (Decision.ALWAYS, "")),
        (["Always for this project"], (Decision.ALWAYS, "")),
        (["3"], (Decision.DENY, "")),
        (["deny", "use", "make"], (Decision.DENY, "use make")),
        (["No: too risky"], (Decision.DENY, "too risky")),
    ],
)
def test_the_spellings_of_a_decision(typed: list[str], read: tuple[Decision, str]) -> None:
    assert read_decision(typed) == read


@pytest.mark.parametrize("typed", ["", "maybe", "allow but only once", "nothing", "12"])
def test_a_doubtful_decision_is_refused(typed: str) -> None:
    with pytest.raises(InvalidInput, match="allow, always or deny"):
        read_decision([typed])
