def offered(tools, allowed):
    if not allowed:
        return tools
    return [tool for tool in tools if tool.name in allowed]
