"""blocked-argument: one of the blocked arguments is forgotten."""

from gateway import rpc

rpc.BLOCKED["terminal"] = ("background",)
