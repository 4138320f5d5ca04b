"""The crew's YAML files, which people and agents type."""

import io
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from dalang.core.errors import InvalidInput
from dalang.core.validation import describe
from dalang.system.git_files import FileContent

M = TypeVar("M", bound=BaseModel)
LARGEST = 256 * 1024
MOST_VALUES, DEEPEST = 20_000, 20


def read_yaml(file: FileContent, model: type[M]) -> M:
    from ruamel.yaml import YAML
    from ruamel.yaml.composer import MaxDepthExceededError
    from ruamel.yaml.error import YAMLError

    if file.size > LARGEST:
        raise InvalidInput(f"{file.path} is over {LARGEST // 1024} KiB. Use fewer globs.")
    if file.text is None:
        raise InvalidInput(f"{file.path} cannot be read. {file.notice}")
    # The base loader keeps every value as text, so `no` and `1.0` stay names.
    reader = YAML(typ="base", pure=True)
    reader.max_depth = DEEPEST
    try:
        document = reader.load(file.text.replace("\xa0", " "))
    except MaxDepthExceededError:
        raise InvalidInput(f"{file.path} is nested more than {DEEPEST} levels deep.") from None
    except YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        where = f", at line {mark.line + 1}" if mark else ""
        hint = " Put a glob that begins with * in quotes." if "alias" in str(error) else ""
        raise InvalidInput(
            f"{file.path} is not valid YAML{where}: {str(problem)[:200]}.{hint}"
        ) from None
    if _has_too_many_values(document):
        raise InvalidInput(f"{file.path} has more than {MOST_VALUES:,} values. Use fewer globs.")
    try:
        return model.model_validate(fold_keys(document or {}))
    except ValidationError as error:
        raise InvalidInput(f"{file.path}: {describe(error.errors())}") from None


def _has_too_many_values(document: object) -> bool:
    """With aliases written out: a short file can name one long list a thousand times."""
    values = [document]
    for value in values:
        if isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > MOST_VALUES:
            return True
    return False


def fold_keys(value: object) -> object:
    if not isinstance(value, dict):
        return value
    return {str(key).strip().lower(): item for key, item in value.items() if item != ""}


def write_yaml(value: object) -> str:
    from ruamel.yaml import YAML

    writer, text = YAML(pure=True), io.StringIO()
    writer.indent(mapping=2, sequence=4, offset=2)
    writer.dump(value, text)
    return text.getvalue()
