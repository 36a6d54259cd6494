def list_tools(session):
    return [name for name in TOOLS if name in session.allowed]

def call_tool(session, name, args):
    return TOOLS[name](args)
