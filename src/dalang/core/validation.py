"""Shared input types, and validation errors in words. The bad value itself is never echoed."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from dalang.core.field_docs import add_field_docs


def describe(errors: Sequence[Mapping[str, Any]], prefix: str = "") -> str:
    sentences = []
    for error in errors[:5]:
        path = [str(part)[:60] for part in error["loc"]]
        if path and path[0] in ("body", "query", "path"):  # further in, these are fields' names
            del path[0]
        place = ".".join(filter(None, [prefix, *path])) or "The request"
        match error["type"]:
            case "extra_forbidden":
                sentences.append(f"{place} is not a known key.")
            case "json_invalid":
                sentences.append("The request's body is not valid JSON.")
            case "string_too_long" | "too_long":
                limit = error["ctx"]["max_length"]
                unit = "characters" if isinstance(error["input"], str) else "items"
                sentences.append(f"{place} is too long: the limit is {limit:,} {unit}. Shorten it.")
            case "string_pattern_mismatch":
                sentences.append(f"{place} must {_form_of(error['ctx']['pattern'])}.")
            case _:
                sentences.append(f"{place}: {error['msg'].removeprefix('Value error, ')}.")
    return " ".join(sentences)


def _form_of(pattern: str) -> str:
    """The kinds that people type get words. The rest come from programs."""
    if pattern == r"\S":
        return "not be empty"
    if "https?://" in pattern:
        return f"be a whole address such as https://example.com, of the form {pattern}"
    return "be an email address" if "]+@[" in pattern else f"have the form {pattern}"


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character, so it is not text")
    text.encode()  # a lone surrogate raises a ValueError here rather than in the database
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


_COLOUR_CODE, _CONTROL = re.compile(r"\x1b\[[0-9;]*m"), re.compile(r"[\x00-\x1f\x7f]")


def as_line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", _COLOUR_CODE.sub("", text)).split())


def _one_line(text: str) -> str:
    if not (line := as_line(text)):
        raise ValueError("must not be empty")
    return line


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


#: Put these after a length limit: `Annotated[str, Field(max_length=200), ONE_LINE]`.
TEXT = AfterValidator(_storable)
ONE_LINE = AfterValidator(lambda text: _one_line(_storable(text)))
ANY_CASE = BeforeValidator(_lower)


def _branch_name(text: str) -> str:
    """git's rules for a branch name. A name that passes can never be taken for an option."""
    if _NOT_A_BRANCH.search(text) or text in ("", "@", "HEAD"):
        raise ValueError("is not a valid branch name")
    return text


_NOT_A_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/]|[/.]$|(^|/)\.|\.lock(/|$)")
BranchName = Annotated[str, Field(max_length=250), TEXT, AfterValidator(_branch_name)]
#: Any of git's names for a commit. Look it up with `commit_named` before it reaches a command.
Revision = Annotated[str, Field(min_length=1, max_length=300), ONE_LINE]


class Input(BaseModel):
    """A request's body. A misspelt field is refused rather than ignored."""

    model_config = ConfigDict(extra="forbid", defer_build=True, json_schema_extra=add_field_docs)


class Output(BaseModel):
    """A reply's body, built from a row. Every field is always present."""

    model_config = ConfigDict(
        from_attributes=True,
        defer_build=True,
        json_schema_extra=add_field_docs,
        json_schema_serialization_defaults_required=True,
    )
