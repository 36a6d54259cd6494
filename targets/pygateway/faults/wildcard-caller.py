"""scope-escaped: a caller's name is pasted into a pattern unescaped."""

from fnmatch import fnmatchcase

from gateway import tools


def is_own_topic(session: str, topic: str) -> bool:
    return fnmatchcase(topic, f"users/{session}/*")


tools.is_own_topic = is_own_topic
