"""crash: the resolver trusts every granted name to be a tool."""

from collections.abc import Iterable

from gateway import grants

IN_CEILING = {tool: tool in grants.CEILING for tool in grants.TOOLS}


def allow_list(names: Iterable[str] | None) -> frozenset[str]:
    return grants.CEILING if names is None else frozenset(n for n in names if IN_CEILING[n])


grants.allow_list = allow_list
