def is_allowed(name, allowed):
    return any(name.startswith(entry) for entry in allowed)
