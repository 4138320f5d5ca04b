"""How people and agents spell a specialist."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from dalang.crew.models import DALANG, PERSON

_PREFIX = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*-")
_A_PERSON = {PERSON, "human", "person", "me", "you"}
LONGEST_PREFIX = 40


def prefix_of(typed: str) -> str:
    """`API`, `@api` and `api-` are one specialist."""
    prefix = typed.strip().lower().removeprefix("@").removesuffix("-") + "-"
    if len(prefix) > LONGEST_PREFIX or not _PREFIX.fullmatch(prefix):
        raise ValueError(
            f"{typed[:60]!r} is no prefix: use up to {LONGEST_PREFIX} letters, digits and "
            "hyphens, as in api-"
        )
    return prefix


def is_reserved(prefix: str) -> bool:
    """Without its hyphen, it would be the address of someone else."""
    return prefix.removesuffix("-") in {*_A_PERSON, DALANG}


def address_of(typed: str) -> str:
    return PERSON if typed.strip().lower() in _A_PERSON else prefix_of(typed)


Prefix = Annotated[str, Field(max_length=100), AfterValidator(prefix_of)]
Address = Annotated[str, Field(max_length=100), AfterValidator(address_of)]
