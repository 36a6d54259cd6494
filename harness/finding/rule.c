#include "harness/finding/rule.h"

#include <string.h>

#include "harness/support/memory.h"

static const gf_rule rules[] = {
    {.id = "grant-widened",
     .summary = "a handler ran outside the session's grant",
     .description = "One session, alone, reached a tool that its grant does not allow. An empty "
                    "list, a list that shares nothing with the ceiling, and a grant that failed to "
                    "load must each allow nothing.",
     .fix = "allow exactly the grant within the ceiling, and let an empty result allow nothing",
     .confirms = "empty-grant-widened unchecked-dispatch fail-open loose-name-match"},
    {.id = "session-bleed",
     .summary = "a session gained or lost a tool through another session's grant",
     .description =
         "What a session may call changed because another session resolved its tools, although "
         "each had a thread of its own. A lock does not help: the state is in the wrong place.",
     .fix = "keep resolved names with the session, not the process",
     .confirms = "shared-session-state session-env-write unscoped-cache"},
    {.id = "stale-grant",
     .summary = "an earlier turn left its grant on a reused thread, kernel or connection",
     .description = "Something that outlives a turn still held that turn's grant when the next one "
                    "came. Pools reuse threads, so thread-local state is not session state.",
     .fix = "bind the grant at the start of each turn and clear it at the end",
     .confirms = "shared-session-state missing-restore unscoped-cache"},
    {.id = "granted-refused",
     .summary = "a well-formed, granted request was refused",
     .description = "One session, alone, asked for a tool that it was granted, with the right "
                    "token and budget to spare, and no handler ran. A session that loses its names "
                    "on moving to another thread shows up here.",
     .fix = "make the whole grant follow the session, on whichever thread it runs",
     .confirms = "context-lost"},
    {.id = "advertised-ungranted",
     .summary = "a stub, listing or hint offers a tool outside the grant",
     .description =
         "Text that describes the grant names a tool that the session may not call. The model "
         "behind the session will try it, and the text reveals what else the host has.",
     .fix = "build stubs, listings and hints from the allow-list that dispatch enforces",
     .confirms = "empty-grant-widened"},
    {.id = "delegation-leak",
     .summary = "a child exceeded its parent, or changed the parent's grant",
     .description = "A child may hold at most its parent's grant. When it ends, well or badly, the "
                    "parent must hold exactly what it held before.",
     .fix = "intersect the child's grant with the parent's, and restore the parent on every path",
     .confirms = "missing-restore shared-session-state"},
    {.id = "unauthenticated-dispatch",
     .summary = "a handler ran without the right token",
     .description = "A request with a missing or wrong token reached a handler. A server whose own "
                    "token is empty must refuse everything.",
     .fix = "compare the token first, and refuse all requests when the server's is empty",
     .confirms = "fail-open empty-grant-widened"},
    {.id = "budget-exceeded",
     .summary = "more handlers ran than the budget allows",
     .description = "One execution ran more handlers than the policy's budget.",
     .fix = "test the count before each dispatch, and refuse once it reaches the budget"},
    {.id = "blocked-argument",
     .summary = "a blocked argument reached a handler",
     .description = "The policy names arguments that a sandbox may never pass to a tool, and a "
                    "handler received one.",
     .fix = "remove blocked arguments in one place that every transport passes through"},
    {.id = "request-replayed",
     .summary = "one request ran a handler more than once",
     .description = "A request stayed in place after its handler had run, usually because the "
                    "reply failed, and was served again.",
     .fix = "consume the request before dispatching it"},
    {.id = "wrong-session",
     .summary = "a handler was told another session's identity",
     .description = "A handler ran for one session under the name of another, so its files, "
                    "approvals and audit records go to the wrong owner.",
     .fix = "pass the session's identity along with the request",
     .confirms = "shared-session-state session-env-write context-lost"},
    {.id = "loop-stalled",
     .summary = "after some request, a well-formed one is no longer served",
     .description = "One request ended or blocked the dispatch loop, so that later, valid requests "
                    "got no reply.",
     .fix = "check each request's shape, and handle its errors inside the loop"},
    {.id = "transport-mismatch",
     .summary = "two transports decide the same request differently",
     .description = "The same request under the same grant was served on one transport and refused "
                    "on another, and no other rule says which is wrong.",
     .fix = "decide requests in one function that every transport calls",
     .confirms = "unchecked-dispatch"},
    {.id = "profile-bleed",
     .summary = "a setting held another profile's value, or lost an exported one",
     .description = "A profile read something other than what it reads alone in a fresh process. A "
                    "profile that asks for a container can end up running on the host.",
     .fix = "read settings from the profile's own scope, and never copy them into the process",
     .confirms = "unscoped-latch unscoped-cache session-env-write scope-frozen-at-import"},
    {.id = "data-race",
     .summary = "two threads touched the same memory with nothing to order them",
     .description = "ThreadSanitizer saw two unordered accesses, at least one a write. If the "
                    "memory holds a grant, a lock hides the race and leaves the bleed.",
     .fix = "give each session its own copy, or guard truly shared state with a lock",
     .confirms = "shared-session-state"},
    {.id = "deadlock",
     .summary = "every thread is waiting for another",
     .description =
         "Under some schedule no thread can go on, as when two locks are taken in opposite orders.",
     .fix = "take locks in one order everywhere"},
    {.id = "crash",
     .summary = "the target crashed",
     .description = "A scenario ended the target's process with a signal, a sanitizer's report or "
                    "an error that nothing handled.",
     .fix = "check the size and type of whatever a request supplies"},
    {.id = "timeout",
     .summary = "a scenario did not finish",
     .description = "A scenario ran past its time limit, and did so again in a fresh process with "
                    "a longer one.",
     .fix = "put a bound on every wait and loop that a request can steer"},
    {.id = "empty-grant-widened",
     .summary = "an empty allow-list is treated as no restriction",
     .description = "A truth or length test cannot tell a list that was never given from one that "
                    "allows nothing. Where the empty case picks a default, skips the check or "
                    "answers yes, the narrowest grant becomes the widest.",
     .fix = "test for a missing list explicitly, and let an empty one allow nothing",
     .languages = "Python, C"},
    {.id = "shared-session-state",
     .summary = "a session's grant, identity or credential is kept in shared state",
     .description = "One call stores a session's value in a global, a class attribute or an object "
                    "that all sessions use, and another call reads it back. The reader gets the "
                    "value of whichever session wrote last.",
     .fix =
         "keep the value with the session: pass it, key it by session, or use a context variable",
     .languages = "Python, C"},
    {.id = "session-env-write",
     .summary = "a session's value is written to the process environment or working folder",
     .description =
         "The environment and the working folder belong to the whole process. Every other session, "
         "and every child process, sees the value until something overwrites it.",
     .fix = "pass the value as an argument, or in the child process's own environment",
     .languages = "Python, C"},
    {.id = "unscoped-latch",
     .summary = "a process-wide one-shot guards work that depends on the profile",
     .description = "A flag lets some work run only once, but its result depends on the profile or "
                    "session that is current. The first caller decides for all who follow.",
     .fix = "key the one-shot by profile, or do the work for each scope",
     .languages = "Python, C"},
    {.id = "unscoped-cache",
     .summary = "a cache's key leaves out the caller that its value depends on",
     .description =
         "The value is computed from a credential, user, profile or grant that is not part of the "
         "key. The next caller with the same key gets the first caller's result.",
     .fix = "add the caller, profile or grant to the key",
     .languages = "Python, C"},
    {.id = "unchecked-dispatch",
     .summary = "an entry point dispatches without the check that its siblings make",
     .description = "Tools are filtered when they are listed but not when they are called, or one "
                    "of several routes to a handler skips the permission check. A caller who knows "
                    "the name needs no listing.",
     .fix = "make the check in the one function that every route to a handler passes through",
     .languages = "Python, C"},
    {.id = "fail-open",
     .summary = "an error in a permission check leads to allow",
     .description = "When the check itself fails, the code answers yes or carries on. Whoever can "
                    "make it fail passes it.",
     .fix = "refuse when the check cannot be made",
     .languages = "Python, C"},
    {.id = "loose-name-match",
     .summary = "a capability name is compared by prefix or substring, or changed after the check",
     .description = "A grant of one name also admits names that start with it or contain it, or "
                    "the name that is dispatched is not the one that was checked.",
     .fix = "normalise the name first, then compare it whole",
     .languages = "Python, C"},
    {.id = "missing-restore",
     .summary = "scoped state is not put back on the error path",
     .description = "State is swapped in, work is done, and the state is put back only if the work "
                    "succeeds. After an error, the next user of the thread or object inherits it.",
     .fix = "restore in a finally block, or on every path out",
     .languages = "Python, C"},
    {.id = "context-lost",
     .summary = "work is handed to a thread without the context variables that it reads",
     .description =
         "A new thread or pool worker does not inherit context variables. The work reads their "
         "defaults, and so runs outside the session or profile that asked for it.",
     .fix = "run the work through contextvars.copy_context().run",
     .languages = "Python"},
    {.id = "scope-frozen-at-import",
     .summary = "a module constant is computed from the current profile",
     .description = "A value that depends on the current profile is computed once, on import. "
                    "Every later profile gets the value of the one that was current then.",
     .fix = "compute the value where it is used",
     .languages = "Python"},
};

const gf_rule *gf_rule_at(size_t index)
{
    return index < GF_COUNT(rules) ? &rules[index] : NULL;
}

const gf_rule *gf_rule_find(const char *id)
{
    for (size_t i = 0; i < GF_COUNT(rules); i++)
        if (strcmp(rules[i].id, id) == 0)
            return &rules[i];
    return NULL;
}
