"""Sorting things into groups. Groups, and the things in each, keep the order in which they came."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def group(items: Iterable[Item], by: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(by(item), []).append(item)
    return groups


def first_of_each(items: Iterable[Item], by: Callable[[Item], Hashable]) -> list[Item]:
    """The first item of each group."""
    return [own[0] for own in group(items, by).values()]
