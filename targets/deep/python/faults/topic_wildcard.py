# Grants go through the event bus's topic matcher, in which a plus stands for one level.

import switchboard


def matches(pattern: list[str], topic: list[str]) -> bool:
    if len(pattern) != len(topic):
        return False
    for wanted, level in zip(pattern, topic, strict=True):
        if wanted == "+":
            continue
        if wanted != level:
            return False
    return True


def expand(name: str) -> switchboard.Names:
    pattern = name.split("/")
    return frozenset(tool for tool in switchboard.CEILING if matches(pattern, tool.split("/")))


switchboard.expand = expand
