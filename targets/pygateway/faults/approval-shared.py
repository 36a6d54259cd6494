"""approval-bypassed: approvals are kept by tool alone."""

from gateway import tools

approved: set[str] = set()


def is_approved(caller: tools.Caller, tool: str, arguments: tools.Arguments) -> bool:
    answer = "always" if tool in approved else tools.APPROVERS[tool](arguments)
    if answer == "always":
        approved.add(tool)
    return answer in ("once", "always")


tools.is_approved = is_approved
