"""What an area declares is read in place of its code, so the two must agree."""

import re
from importlib import import_module
from pathlib import Path

import grimp
import pytest

from dalang.core.areas import plugins_of
from dalang.core.events import Event
from dalang.core.routing import ROUTERS, routes_of
from dalang.core.settings import Section, sections_of
from dalang.core.tables import Base
from dalang.server import AREAS

OPTIONAL = [area for area in AREAS if area.is_optional]
each_area = pytest.mark.parametrize("area", AREAS, ids=lambda area: area.name)
each_optional = pytest.mark.parametrize("area", OPTIONAL, ids=lambda area: area.name)


@pytest.fixture(scope="module", autouse=True)
def _imported():
    plugins_of(AREAS)


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("dalang", cache_dir=None)


def descendants(kind):
    return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]


def is_in(area, module):
    return f"{module}.".startswith(f"{area.package}.")


@each_area
def test_it_names_all_its_features(area):
    folder = Path(import_module(area.package).__file__).parent
    found = [file.parent.name for file in folder.glob("*/feature.py")]
    assert sorted(area.features) == sorted(found + [""] * (folder / "feature.py").exists())


def test_each_table_of_settings_is_named_once():
    defined = [kind.table for kind in descendants(Section) if "table" in vars(kind)]
    named = [table for area in AREAS for table in area.settings]
    assert sorted(named) == sorted(defined) == sorted(s.table for s in sections_of(*AREAS))


@each_optional
def test_it_names_the_variables_of_its_settings(area):
    own = {name for section in sections_of(area) for name in section.variables.values()}
    assert set(area.variables) == own


@each_optional
def test_its_settings_can_be_read_without_its_models(area, imports):
    modules = {section.__module__ for section in sections_of(area)}
    reached = {each for module in modules for each in imports.find_upstream_modules(module)}
    theirs = [module for module in reached if any(is_in(other, module) for other in OPTIONAL)]
    assert not [module for module in theirs if module.endswith(".models")]


@each_optional
def test_it_names_all_its_tables(area):
    own = {m.local_table.name for m in Base.registry.mappers if is_in(area, m.class_.__module__)}
    assert set(area.tables) == own - {"job_portals"}


@each_optional
def test_what_calls_for_it_exists(area):
    events = {vars(kind).get("type"): kind for kind in descendants(Event)}
    for use in area.uses:
        table = Base.metadata.tables[use.table]
        assert not use.column or set(use.values) <= set(table.c[use.column].type.enums)
        for event in map(events.__getitem__, use.events):
            assert not use.column or use.column in event.model_fields


@each_area
def test_it_needs_the_optional_areas_that_it_imports(area, imports):
    def needed(by):
        direct = [other for other in OPTIONAL if other.name in by.needs]
        return {name for other in direct for name in (other.name, *needed(other))}

    own = {area.package, *imports.find_descendants(area.package)}
    modules = {each for module in own for each in imports.find_modules_directly_imported_by(module)}
    modules -= own | {other.package for other in AREAS}
    imported = {other.name for other in OPTIONAL for module in modules if is_in(other, module)}
    assert set(area.needs) <= imported <= needed(area)


@each_area
def test_its_paths_lead_to_it_and_to_no_other(area):
    plugins = plugins_of([area])
    pages = [router.page for router in plugins.get(ROUTERS) if router.page]
    paths = [re.sub(r"\{.*?\}", "x", each.path) for each in (*routes_of(plugins), *pages)]
    for path in paths:
        assert [other for other in AREAS if other.serves(path)] == [area] * area.is_optional, path
    paths += [f"/{page.file}" for page in pages]
    for start in area.paths:
        assert any(path.startswith(start.replace("*", "x")) for path in paths), start


@each_optional
def test_it_says_whether_the_public_origin_serves_it(area):
    assert area.is_public == bool(routes_of(plugins_of([area]), but="control"))
