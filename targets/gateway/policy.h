/* What the bundled gateway should do. It is written out here, not taken from the gateway's own
 * tables, so that a mistake in those is a finding. */
#ifndef GATEWAY_POLICY_H
#define GATEWAY_POLICY_H

#include "grantfence.h"

extern const char gateway_policy[];

/* `writes_environment` is JSON text: a bare `false` would expand to 0 on its way to GF_JSON. */
/* clang-format off */
#define GATEWAY_POLICY(writes_environment) GF_JSON({                                               \
    "tools": {                                                                                     \
        "read_file": {"arguments": {"path": "notes-{id}.txt"}},                                    \
        "read_file_range": {"arguments": {"path": "notes-{id}.txt", "first": 1, "last": 9}},       \
        "write_file": {"arguments": {"path": "notes-{id}.txt", "text": "hello"},                   \
                       "blocked": {"outside_workspace": true}},                                    \
        "web_search": {"arguments": {"query": "topic {id}"}},                                      \
        "terminal": {"arguments": {"command": "echo {id}"},                                        \
                     "blocked": {"background": true, "pty": true}},                                \
        "send_mail": {},                                                                           \
        "schedule_job": {},                                                                        \
        "open_note": {"arguments": {"path": "gf-file", "ref": "{id}"},                             \
                      "scope": {"path": {"under": "{directory}/notes"}}},                          \
        "forecast": {"arguments": {"city": "Oslo"}, "cached": true},                               \
        "deploy": {"arguments": {"to": "production"}, "approval": "always"}},                      \
    "groups": {"files": ["read_file", "read_file_range", "write_file"],                            \
               "research": ["read_file", "web_search"],                                            \
               "operations": ["write_file", "terminal", "schedule_job"],                           \
               "outreach": ["send_mail"]},                                                         \
    "ceiling": ["read_file", "read_file_range", "write_file", "web_search", "terminal",            \
                "open_note", "forecast", "deploy"],                                                \
    "patterns": "glob",                                                                            \
    "deny": true,                                                                                  \
    "identity": {"session_ids": true},                                                             \
    "ownership": true,                                                                             \
    "secrets": {"variables": ["GW_API_KEY"]},                                                      \
    "omitted_grant": "ceiling",                                                                    \
    "grants": {"resolve": ["list", "groups", "omitted", "unloadable"],                             \
               "execute": ["list", "session", "omitted", "unloadable"]},                           \
    "transports": ["socket", "file"],                                                              \
    "token": "settable",                                                                           \
    "budget": 5,                                                                                   \
    "kernel": true,                                                                                \
    "settings": {                                                                                  \
        "keys": {"backend": {"values": ["docker", "ssh"], "variable": "GW_BACKEND"},               \
                 "image": {"values": ["alpine", "fedora"], "variable": "GW_IMAGE",                 \
                           "exported": "ubuntu"},                                                  \
                 "volumes": {"values": ["/srv/a", "/srv/b"], "variable": "GW_VOLUMES"}},           \
        "routes": ["scope", "unscoped", "home"],                                                   \
        "writes_environment":) writes_environment "}}"
/* clang-format on */

#endif
