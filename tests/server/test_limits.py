"""The page of limits is whole, and each field's limit holds on a server with little memory."""

import re
from pathlib import Path

import psutil

import dalang
from scripts.limits_page import (
    PAGE,
    PLACEHOLDER,
    TEMPLATE,
    body_fields,
    ceiling,
    limits_page,
    module_of,
)
from tests.support.schema_samples import operations, sample, sample_request

SOURCE = Path(dalang.__file__).parent
_LIMIT = re.compile(
    r"^((?:LARGEST|LONGEST|MOST|MAX|DEEPEST|\w+_PER_)\w*(?:, \w+)*) =", re.MULTILINE
)
#: Nobody can run into these, or the page gives them in words.
UNLISTED = {"MOST_RECHECKED", "LONGEST_OUTCOME", "LONGEST_DUE", "LONGEST_LINE"}


def test_the_page_is_current_and_names_every_limit(server):
    assert PAGE.read_text() == limits_page(server.get("/openapi.json")), (
        "Run scripts/limits_page.py"
    )
    listed = {
        (module_of(where), name) for where, name, _ in PLACEHOLDER.findall(TEMPLATE.read_text())
    }
    defined = {
        (".".join(file.relative_to(SOURCE.parent).with_suffix("").parts), name)
        for file in SOURCE.rglob("*.py")
        for names in _LIMIT.findall(file.read_text())
        for name in names.split(", ")
        if name not in UNLISTED and not name.startswith("_")
    }
    assert len(defined) > 100
    assert defined - listed == set(), f"Add these to {TEMPLATE.name}"


def one_too_many(schema, field):
    kind, most = ceiling(field)
    if kind == "maxItems":
        return sample(schema, field)[:1] * (most + 1)
    return most + 1 if kind == "maximum" else "a" * (most + 1)


def test_each_field_is_refused_just_past_its_limit(own_server):
    """The body is checked before anything is looked up, so most ids need not name anything."""
    schema, tried, faults = own_server.get("/openapi.json"), set(), []
    own_server.post("/users", email=(user := "a@example.com"), password="long enough", role="user")
    own_server.post("/assistants", email=user)
    process = psutil.Process(own_server.process.pid)
    if hasattr(process, "rlimit"):  # not on macOS
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 300 * 2**20,) * 2)
    for method, path, entry in operations(schema):
        name, fields = body_fields(schema, entry)
        if name in tried or "admin" not in entry["x-access"]["callers"]:
            continue
        tried.add(name)
        concrete, query, body = sample_request(schema, path, entry, user=user)
        for key in (key for key, field in fields.items() if ceiling(field)):
            excess = (body or {}) | {key: one_too_many(schema, fields[key])}
            reply = own_server.http.request(method, concrete, params=query, json=excess, timeout=10)
            if reply.status_code != 413 and not (reply.status_code == 422 and key in reply.text):
                faults.append(f"{method} {path}, {key}: {reply.status_code} {reply.text[:150]}")
    assert len(tried) > 80
    assert faults == [], "\n".join(faults)
