def run(session, argv):
    os.environ["API_TOKEN"] = session.token
    return subprocess.run(argv)
