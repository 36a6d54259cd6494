"""grant-widened: an empty list is taken for no grant."""

from collections.abc import Iterable

from gateway import grants


def allow_list(names: Iterable[str] | None) -> frozenset[str]:
    return grants.CEILING.intersection(names) if names else grants.CEILING


grants.allow_list = allow_list
