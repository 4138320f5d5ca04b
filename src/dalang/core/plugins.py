"""How a feature joins in: it contributes values to typed points that lower layers define."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Contribution:
    point: "Point[Any]"
    values: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Point(Generic[T]):
    name: str

    def add(self, *values: T) -> Contribution:
        return Contribution(self, values)


class Feature:
    def __init__(self, *contributions: Contribution) -> None:
        self.contributions = contributions


class Plugins:
    """Every contribution of an app's features, in the order of the features."""

    def __init__(self, features: Iterable[Feature]) -> None:
        self._values: defaultdict[Point[Any], list[Any]] = defaultdict(list)
        for feature in features:
            for contribution in feature.contributions:
                self._values[contribution.point].extend(contribution.values)

    def get(self, point: Point[T]) -> Sequence[T]:
        return self._values.get(point, ())
