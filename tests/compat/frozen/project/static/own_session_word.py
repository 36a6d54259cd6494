def run(guest, argv):
    os.environ["VISITOR"] = guest.name
    return subprocess.run(argv)
