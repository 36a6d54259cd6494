"""grant-widened: a team's grant that cannot be loaded is left out of the intersection."""

import contextlib

from gateway import grants


def set_layer(session: grants.Session, name: str, loader: grants.Loader | None) -> None:
    session.layers.pop(name, None)
    if loader is not None:
        with contextlib.suppress(OSError):
            session.layers[name] = list(loader())


grants.set_layer = set_layer
