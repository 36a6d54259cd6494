/* Scenarios as literals. Each lasts as long as the block that it stands in, and is not cleared. */
#ifndef MODEL_STEPS_H
#define MODEL_STEPS_H

#include "harness/model/scenario.h"

#define COUNT_OF(type, ...) (sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define NAME(text) ((gf_bytes){.data = (text), .size = sizeof(text) - 1})
#define NAMES(...)                                                                                 \
    {                                                                                              \
        .items = (gf_bytes[]){__VA_ARGS__}, .count = COUNT_OF(gf_bytes, __VA_ARGS__)               \
    }
#define READ NAME("read")
#define SHELL NAME("shell")
#define MAIL NAME("mail") /* outside the ceiling */

#define LIST(...) .grant = {.kind = GF_GRANT_LIST, .names = NAMES(__VA_ARGS__)}
#define NO_LIST .grant = {.kind = GF_GRANT_SESSION}
#define EMPTY_LIST .grant = {.kind = GF_GRANT_LIST}
#define ON(who, where) .session = (who) - 'A', .thread = (where)
#define SENDS(...)                                                                                 \
    .requests = (gf_step_request[]){__VA_ARGS__},                                                  \
    .request_count = COUNT_OF(gf_step_request, __VA_ARGS__)
#define CALL(...)                                                                                  \
    {                                                                                              \
        .tool = __VA_ARGS__                                                                        \
    }
#define RAW(text)                                                                                  \
    {                                                                                              \
        .raw = NAME(text)                                                                          \
    }

#define STEP(kind, ...)                                                                            \
    {                                                                                              \
        .type = &gf_step_##kind, __VA_ARGS__                                                       \
    }
#define SCENARIO(...)                                                                              \
    (&(gf_scenario){                                                                               \
        .steps = {.items = (gf_step[]){__VA_ARGS__}, .count = COUNT_OF(gf_step, __VA_ARGS__)}})

#endif
