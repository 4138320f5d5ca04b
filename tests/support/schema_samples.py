"""The least that an operation of the OpenAPI schema accepts, with ids that name nothing."""

import re

#: For strings that have a form of their own, by the name of their field.
_TEXTS = {
    "email": "nobody@example.com",
    "password": "long enough",
    "prefix": "nobody-",
    "to": "nobody-",
    "url": "http://127.0.0.1:1",
    "urls": "nats://127.0.0.1:1",
    "api_url": "http://127.0.0.1:1",
    "endpoint": "https://127.0.0.1:1/",
    "p256dh": "A" * 87,
    "auth": "A" * 22,
    "path": "nothing.md",
    "schedule": "02:30",
    "tree": "0" * 40,
}
#: Values that one operation wants otherwise, or without which it asks for more capabilities.
_OWN = {
    "get_doc_image": {"path": "nothing.png"},
    "send_mail": {"priority": "low"},
    "start_hub": {"port": 0},
}


def operations(schema):
    """Each as (method, path, its entry). A WebSocket's method is WS."""
    for path, methods in schema["paths"].items():
        for method, entry in methods.items():
            yield method.upper(), path, entry
    for path, entry in schema["x-websockets"].items():
        yield "WS", path, entry


def sample(schema, part, name=""):
    if "$ref" in part:
        return sample(schema, schema["components"]["schemas"][part["$ref"].split("/")[-1]], name)
    if choices := part.get("anyOf") or part.get("oneOf"):
        return sample(schema, choices[0], name)
    if "const" in part or "enum" in part:
        return part.get("const") or part["enum"][0]
    match part.get("type"):
        case "object":
            fields = part.get("properties", {})
            return {key: sample(schema, fields[key], key) for key in part.get("required", ())}
        case "array":
            return [sample(schema, part["items"], name)] * max(1, part.get("minItems", 1))
        case "integer" | "number":
            return max(1, int(part.get("minimum", 1)))
        case "boolean":
            return False
    return "2030-01-31" if part.get("format") == "date" else _TEXTS.get(name, "nothing")


def sample_request(schema, path, entry, **ids):
    """Its path, query and JSON body."""
    given = [each for each in entry.get("parameters", ()) if each.get("required")]
    values = {each["name"]: sample(schema, each["schema"], each["name"]) for each in given} | ids
    values |= (own := _OWN.get(entry["operationId"], {}))
    query = {each["name"]: values[each["name"]] for each in given if each["in"] == "query"}
    body = entry.get("requestBody", {}).get("content", {}).get("application/json")
    concrete = re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], "nothing")), path)
    return concrete, query, body and sample(schema, body["schema"]) | own
