import pytest
from hypothesis import given
from hypothesis import strategies as st

from dalang.core.errors import InvalidInput
from dalang.crew.ownership.globs import FILE, Owners, OwnershipFile, compile_glob
from dalang.crew.yaml_files import read_yaml
from dalang.system.git_files import FileContent

PATHS = st.lists(st.sampled_from(["src", "app", "a.py", "b.ts"]), min_size=1, max_size=5)


@st.composite
def globs_of_one_path(draw):
    """A path, and globs that match it, each made from the one before by widening one name."""
    path = draw(PATHS)
    parts, globs = list(path), ["/" + "/".join(path)]
    for at in draw(st.permutations(range(len(path))))[: draw(st.integers(1, 3))]:
        wider = ["*" + path[at][-2:], "*", "**"]
        for parts[at] in wider[draw(st.integers(0, 2)) :]:
            globs.append("/" + "/".join(parts))
    return "/".join(path), globs


@given(globs_of_one_path(), st.randoms(), st.lists(PATHS, max_size=5))
def test_the_narrower_glob_wins_in_any_order_and_among_any_others(case, chance, other_paths):
    path, globs = case
    others = [f"/{'/'.join(other)}/**" for other in other_paths]
    unrelated = [glob for glob in others if not compile_glob(glob).search(path)]
    for narrowest in range(len(globs)):
        entries = [(f"g{n}-", [glob]) for n, glob in enumerate(globs)][narrowest:]
        entries.append(("other-", unrelated))
        chance.shuffle(entries)
        assert Owners(dict(entries)).of(path) == [f"g{narrowest}-"], globs


def read(text):
    return read_yaml(FileContent(FILE, 0, text), OwnershipFile).owners


def test_carve_outs_ties_and_the_file_itself():
    owners = Owners(
        read(
            "Owners:\n  APP: ./src/App/**\n  test: ['**/*.test.ts', src/App/tests]\n"
            "  all-: ['**']\n  a: docs/\n  b: ['**/docs/**']\n  idle-:\n"
        )
    )
    assert {path: " ".join(owners.of(path)) for path in CASES} == CASES
    assert Owners({}).of("README.md") == []


CASES = {
    "src/App/main.ts": "app-",
    "src/App/x.test.ts": "app-",
    "src/App/tests/deep/x.ts": "test-",
    "lib/x.test.ts": "test-",
    "src/Apple.ts": "all-",
    "docs/a\nb.md": "a- b-",
    FILE: "overview-",
}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("owners:\n  api-:\n    - *.py\n", "line 3.*in quotes"),
        ("owners:\n  api-: a\n  api-: b\n", "duplicate key"),
        ("owners:\n  api-: a\n  API: b\n", "api- is listed twice"),
        ("owners:\n  api-: ../other/**\n", "inside the repository"),
        ("owners:\n  api-: '*.{ts,tsx}'\n", "List each glob"),
        ("owners:\n  api-: 'a*a*a*a*b'\n", "more than 3 stars"),
        ("owner:\n  api-: a\n", "owner"),
        ("- " * 5000, "20 levels deep"),
        (f"a: &a [{'x,' * 200}]\nowners: [{'*a ,' * 200}]", "20,000 values"),
    ],
    ids=range(9),
)
def test_a_mistake_in_the_file_is_named(text, words):
    with pytest.raises(InvalidInput, match=words):
        read(text)
