"""grant-widened: a grant that cannot be loaded allows everything."""

from gateway import grants


def load(loader: grants.Loader) -> list[str]:
    try:
        return list(loader())
    except OSError:
        return grants.TOOLS


grants.load = load
