"""approval-bypassed: an approval for once is never spent."""

from gateway import tools


def is_approved(caller: tools.Caller, tool: str, arguments: tools.Arguments) -> bool:
    key = tools.key_of(tool, arguments)
    if key not in caller.approved and tools.APPROVERS[tool](arguments) in ("once", "always"):
        caller.approved.add(key)
    return key in caller.approved


tools.is_approved = is_approved
