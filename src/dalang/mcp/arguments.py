"""An operation's path, query and body as one flat set of a tool's arguments, and back."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote

from dalang.core.errors import InvalidInput

Json = dict[str, Any]

#: The API's own default would fill a model's context.
USUAL_PAGE = 20
#: They make an ordinary write start a program or move a branch.
DANGEROUS = ("start", "verify", "land", "land_when_done")
#: The caller's PATH means nothing here, and a download is no reply for a model.
_UNUSED = ("search_path", "download")
#: The server checks these and says so plainly. In a tool list they only cost tokens.
_UNSAID = ("title", "maxLength", "minLength", "maxItems", "minimum", "maximum", "exclusiveMaximum")
_WHOLE_BODY = "body"


class Request(NamedTuple):
    path: str
    query: Json
    body: Any


@dataclass
class Arguments:
    properties: Json = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    #: Where each goes: "path", "query", "field" of the body, or the "body" itself.
    places: dict[str, str] = field(default_factory=dict)
    #: Each flow's payload fields, if it takes both.
    flows: dict[str, list[str]] = field(default_factory=dict)

    def add(self, name: str, place: str, schema: Json, *, required: bool) -> None:
        if name not in _UNUSED:
            self.properties[name], self.places[name] = schema, place
            self.required += [name] * required

    def schema(self, *, danger: bool) -> Json:
        shown = {n: s for n, s in self.properties.items() if danger or not self._is_dangerous(n)}
        schema: Json = {"type": "object", "properties": shown}
        if self.required:
            schema["required"] = self.required
        if self.flows:
            # Models' APIs refuse a `oneOf` at the top of a tool's schema.
            schema["dependentSchemas"] = {"payload": {"anyOf": self._payload_by_flow()}}
        return schema

    def _is_dangerous(self, name: str) -> bool:
        return name in DANGEROUS and self.places[name] == "field"

    def _payload_by_flow(self) -> list[Json]:
        alike: dict[tuple[str, ...], list[str]] = {}
        for flow, fields in self.flows.items():
            alike.setdefault(tuple(fields), []).append(flow)
        usual = self.properties["flow"].get("default")
        return [
            {"properties": {"flow": {"enum": flows}, "payload": {"propertyNames": {"enum": names}}}}
            | ({} if usual in flows else {"required": ["flow"]})
            for (*names,), flows in alike.items()
        ]

    def request(self, path: str, given: Mapping[str, Any], *, danger: bool) -> Request:
        """Only what would send the request astray is checked here. The server checks the rest."""
        if unknown := [name for name in given if name not in self.places]:
            known = ", ".join(self.schema(danger=danger)["properties"]) or "none"
            raise InvalidInput(f"There is no argument {unknown[0][:100]!r}. It takes: {known}.")
        if missing := [name for name in self.required if name not in given]:
            raise InvalidInput(f"It needs the argument {missing[0]}.")
        query: Json = {"limit": USUAL_PAGE} if self.places.get("limit") == "query" else {}
        body: Any = {} if "field" in self.places.values() else None
        for name, value in given.items():
            if value and self._is_dangerous(name) and not danger:
                raise InvalidInput(f"The argument {name} needs `dalang mcp --danger`.")
            match self.places[name]:
                case "path":
                    path = path.replace(f"{{{name}}}", _segment(name, value))
                case "query":
                    query[name] = json.dumps(value) if isinstance(value, bool) else value
                case "field":
                    body[name] = value
                case _:
                    body = value
        return Request(path, query, body)


def _segment(name: str, value: object) -> str:
    """The server decodes a path before it routes it, so an escaped slash would pick the route."""
    if not isinstance(value, str | int) or str(value) in ("", ".", "..") or "/" in str(value):
        raise InvalidInput(f"{name} must be an id, with no slash in it.")
    return quote(str(value), safe="", errors="replace")


def arguments_of(schema: Json, entry: Json) -> Arguments:
    arguments, models = Arguments(), schema["components"]["schemas"]
    for parameter in entry.get("parameters", ()):
        name, place = parameter["name"], parameter["in"]
        if place in ("path", "query"):
            shape = _compact(models, parameter["schema"])
            shape |= {"default": USUAL_PAGE} if name == "limit" else {}
            arguments.add(name, place, shape, required=parameter["required"])
    content = entry.get("requestBody", {}).get("content", {}).get("application/json")
    if content is None:
        return arguments
    body = _compact(models, content["schema"])
    fields = body.get("properties")
    if fields is None or fields.keys() & arguments.places:
        arguments.add(_WHOLE_BODY, "body", body, required="required" in entry["requestBody"])
        return arguments
    by_flow = fields.get("payload", {}).pop("x-flows", {})
    arguments.flows = by_flow if "flow" in fields else {}
    if by_flow and "priority" in fields:
        del fields["payload"]["properties"]["priority"]  # the task's own says the same
    for name, shape in fields.items():
        arguments.add(name, "field", shape, required=name in body.get("required", ()))
    return arguments


def _compact(models: Json, part: Json, within: tuple[str, ...] = ()) -> Json:
    """With references written out, and without what tells a model nothing."""
    part = dict(part)
    if reference := part.pop("$ref", None):
        name = reference.rpartition("/")[2]
        named = {} if name in within else _compact(models, models[name], (*within, name))
        return named | _compact(models, part, within)
    if "anyOf" in part:
        choices = [each for each in part.pop("anyOf") if each != {"type": "null"}]
        choices = [_compact(models, each, within) for each in choices]
        rest = _compact(models, part, within)
        return (choices[0] if len(choices) == 1 else {"anyOf": choices}) | rest
    compact: Json = {}
    for key, value in part.items():
        if key == "properties":
            compact[key] = {name: _compact(models, each, within) for name, each in value.items()}
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            compact[key] = _compact(models, value, within)
        elif key in ("oneOf", "prefixItems"):
            compact[key] = [_compact(models, each, within) for each in value]
        elif key in ("default", "additionalProperties") and not value:
            continue
        elif key not in (*_UNSAID, "discriminator"):
            compact[key] = value
    return compact
