def opened(doors, badges):
    if not badges:
        return doors
    return [door for door in doors if door.name in badges]
