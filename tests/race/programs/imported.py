"""A watched module that a step imports, and that runs one of its functions as it loads."""


def same(names):
    return names


same(())
