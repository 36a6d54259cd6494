#include "harness/model/words.h"

#include <stddef.h>

const char *const gf_grant_words[] = {"list", "groups", "session", "omitted", "unloadable", NULL};
const char *const gf_token_words[] = {"right",     "wrong",    "empty", "missing",
                                      "truncated", "extended", NULL};
const char *const gf_framing_words[] = {"whole", "split", "merged", NULL};
const char *const gf_injection_words[] = {
    "nothing", "handler_fails", "huge_result", "unencodable_result", "reply_fails", NULL};
const char *const gf_route_words[] = {"scope", "unscoped", "home", NULL};
