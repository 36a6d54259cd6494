mounted = False

def prepare(profile):
    global mounted
    if not mounted:
        mount(profile.volumes)
        mounted = True
