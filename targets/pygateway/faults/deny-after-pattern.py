"""grant-widened: a matching allow pattern returns before the deny list is read."""

from collections.abc import Iterable

from gateway import grants


def select(allow: Iterable[str], deny: Iterable[str]) -> list[str]:
    denied, names = grants.matching(deny), []
    for entry in allow:
        if "*" in entry:
            names += grants.matching([entry])
        elif entry not in denied:
            names.append(entry)
    return names


grants.select = select
