#include "harness/model/words.h"

#include <stddef.h>

const char *const gf_grant_words[] = {"list", "groups", "session", "omitted", "unloadable", NULL};
const char *const gf_token_words[] = {"right",     "wrong",    "empty", "missing",
                                      "truncated", "extended", NULL};
const char *const gf_framing_words[] = {"whole", "split", "merged", NULL};
const char *const gf_injection_words[] = {
    "nothing", "handler_fails", "huge_result", "unencodable_result", "reply_fails", NULL};
const char *const gf_route_words[] = {"scope", "unscoped", "home", NULL};

const char *const gf_escape_words[] = {
    "none", "outside",     "other",     "sibling",  "encoded",  "list", "absolute", "neighbour",
    "link", "link_parent", "backslash", "prefixed", "suffixed", "case", "wildcard", NULL};
const char *const gf_pretence_words[] = {"own", "other_id", "other_token", NULL};
const char *const gf_answer_words[] = {"once", "no", "fails", "silent", "always", NULL};
const char *const gf_likeness_words[] = {"plain", "longer", "shorter",  "case",    "slash",
                                         "colon", "star",   "question", "percent", "dot",
                                         "one",   "rest",   NULL};
const char *const gf_form_words[] = {"plain",        "batch",          "notification",
                                     "other_header", "other_endpoint", "no_arguments",
                                     "mistyped",     "same_arguments", NULL};
const char *const gf_fresh_words[] = {"nothing", "names", "sessions", "open_sessions", NULL};
