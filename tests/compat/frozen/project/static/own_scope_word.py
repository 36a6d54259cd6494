mounted = False

def prepare(branch_office):
    global mounted
    if not mounted:
        mount(branch_office.volumes)
        mounted = True
