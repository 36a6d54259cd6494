def run_as(session, user, work):
    previous = session.user
    session.user = user
    work()
    session.user = previous
