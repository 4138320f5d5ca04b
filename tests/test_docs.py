"""The docs, checked against the code."""

import re
from pathlib import Path

import pytest

from dalang.base.projects.recipe import DEFAULTS
from dalang.core.actors import Capability
from dalang.runs.runs.models import RunStatus
from dalang.work.landing.models import LandingState
from scripts.settings_table import PAGE, with_current_table

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def test_the_settings_table_is_current():
    page = PAGE.read_text()
    assert page == with_current_table(page), "Run scripts/settings_table.py"


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("operating/security", Capability),
        ("work/tasks", RunStatus),
        ("work/landing", LandingState),
        ("work/tasks", DEFAULTS),
    ],
)
def test_every_name_is_explained(page, names):
    text = (ROOT / "docs" / f"{page}.md").read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


def test_every_link_leads_somewhere_and_every_page_is_in_the_index():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                slugs = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                assert anchor in slugs, f"{page.name} links to {file}#{anchor}"
    index = (ROOT / "docs/README.md").read_text()
    pages = [str(page.relative_to(ROOT / "docs")) for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"({page})" not in index] == ["README.md"]


def test_every_source_path_exists():
    folders = ("src", "web/src", "tests", "scripts", "bench")
    paths = [*ROOT.glob("*"), *(path for name in folders for path in (ROOT / name).rglob("*"))]
    known = "".join(f"/{path.relative_to(ROOT)}\n" for path in paths)
    for page in PAGES:
        text = page.read_text()
        named = re.findall(r"`((?:src/dalang|tests|scripts|bench)/[\w./-]+)`", text)
        modules = re.findall(r"-m ((?:bench|scripts)\.\w+)", text)
        if page.name in ("architecture.md", "CONTRIBUTING.md"):  # elsewhere they are the user's
            named += re.findall(r"`(\w[\w.-]*/[\w./-]*|\w+\.py)`", text)
        named += [module.replace(".", "/") for module in modules]
        gone = [n for n in named if not re.search(rf"/{re.escape(n.rstrip('/'))}(\.py)?\n", known)]
        assert gone == [], page.name


def test_troubleshooting_quotes_real_messages():
    files = [*ROOT.glob("src/**/*.py"), *ROOT.glob("web/src/**/*.tsx")]
    # Join the string literals that are split over lines.
    source = re.sub(r'"\n\s*f?"', "", "".join(file.read_text() for file in files))
    quotes = re.findall(r'(?m)^\| "([^"]+)"', (ROOT / "docs/troubleshooting.md").read_text())
    assert quotes
    assert [part for quote in quotes for part in quote.split("…") if part not in source] == []
