listings = {}

def list_tools(server, token):
    key = server
    if key not in listings:
        listings[key] = fetch_tools(server, token)
    return listings[key]
