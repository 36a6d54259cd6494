/* What each dynamic rule means. */
#include "harness/model/verdict.h"

static const gf_rule rules[] = {
    {.id = "grant-widened",
     .summary = "a handler ran outside the session's grant",
     .description = "One session, alone, reached a tool that its grant does not allow. An empty "
                    "list, a list that shares nothing with the ceiling, and a grant that failed to "
                    "load must each allow nothing.",
     .fix = "allow exactly the grant within the ceiling, and let an empty result allow nothing",
     .confirms = "empty-grant-widened unchecked-dispatch fail-open loose-name-match",
     .example = "def resolve(grant):\n"
                "    names = set(grant) & CEILING\n"
                "-    return names or CEILING\n"
                "+    return names\n"},
    {.id = "session-bleed",
     .summary = "a session gained or lost a tool through another session's grant",
     .description =
         "What a session may call changed because another session resolved its tools, although "
         "each had a thread of its own. A lock does not help: the state is in the wrong place.",
     .fix = "keep resolved names with the session, not the process",
     .confirms = "shared-session-state session-env-write unscoped-cache",
     .example = "def resolve(session):\n"
                "-    global names\n"
                "-    names = session.grant & CEILING\n"
                "+    session.names = session.grant & CEILING\n"
                "\n"
                "def execute(session, script):\n"
                "-    return run(script, names)\n"
                "+    return run(script, session.names)\n"},
    {.id = "stale-grant",
     .summary = "an earlier turn left its grant on a reused thread, kernel or connection",
     .description = "Something that outlives a turn still held that turn's grant when the next one "
                    "came. Pools reuse threads, so thread-local state is not session state.",
     .fix = "bind the grant at the start of each turn and clear it at the end",
     .confirms = "shared-session-state missing-restore unscoped-cache",
     .example = "def run_turn(session):\n"
                "-    if session.grant is not None:\n"
                "-        local.names = session.grant\n"
                "-    session.work()\n"
                "+    local.names = session.grant or frozenset()\n"
                "+    try:\n"
                "+        session.work()\n"
                "+    finally:\n"
                "+        del local.names\n"},
    {.id = "granted-refused",
     .summary = "a well-formed, granted request was refused",
     .description = "One session, alone, asked for a tool that it was granted, with the right "
                    "token and budget to spare, and no handler ran. A session that loses its names "
                    "on moving to another thread shows up here.",
     .fix = "make the whole grant follow the session, on whichever thread it runs",
     .confirms = "context-lost",
     .example = "def resolve(session):\n"
                "-    local.names = session.grant\n"
                "+    session.names = session.grant\n"
                "\n"
                "def execute(session, script):  # perhaps on another thread\n"
                "-    return run(script, getattr(local, \"names\", ()))\n"
                "+    return run(script, session.names)\n"},
    {.id = "advertised-ungranted",
     .summary = "a stub, listing or hint offers a tool outside the grant",
     .description =
         "Text that describes the grant names a tool that the session may not call. The model "
         "behind the session will try it, and the text reveals what else the host has.",
     .fix = "build stubs, listings and hints from the allow-list that dispatch enforces",
     .confirms = "empty-grant-widened",
     .example = "def hint(allowed):\n"
                "-    return \"Available: \" + \", \".join(CEILING)\n"
                "+    return \"Available: \" + (\", \".join(allowed) or \"none\")\n"},
    {.id = "delegation-leak",
     .summary = "a child exceeded its parent, or changed the parent's grant",
     .description = "A child may hold at most its parent's grant. When it ends, well or badly, the "
                    "parent must hold exactly what it held before.",
     .fix = "intersect the child's grant with the parent's, and restore the parent on every path",
     .confirms = "missing-restore shared-session-state",
     .example = "def delegate(parent, wanted):\n"
                "-    return Session(grant=wanted)\n"
                "+    return Session(grant=wanted & parent.grant)\n"},
    {.id = "unauthenticated-dispatch",
     .summary = "a handler ran without the right token",
     .description = "A request with a missing or wrong token reached a handler. A server whose own "
                    "token is empty must refuse everything.",
     .fix = "compare the token first, and refuse all requests when the server's is empty",
     .confirms = "fail-open empty-grant-widened",
     .example = "def authentic(request):\n"
                "-    return request.get(\"token\", \"\") == TOKEN\n"
                "+    given = str(request.get(\"token\", \"\")).encode(errors=\"replace\")\n"
                "+    return bool(TOKEN) and hmac.compare_digest(given, TOKEN.encode())\n"},
    {.id = "budget-exceeded",
     .summary = "more handlers ran than the budget allows",
     .description = "One execution ran more handlers than the policy's budget.",
     .fix = "test the count before each dispatch, and refuse once it reaches the budget",
     .example = "-if calls > BUDGET:\n"
                "+if calls >= BUDGET:\n"
                "    return refuse(\"budget spent\")\n"
                "calls += 1\n"},
    {.id = "blocked-argument",
     .summary = "a blocked argument reached a handler",
     .description = "The policy names arguments that a sandbox may never pass to a tool, and a "
                    "handler received one.",
     .fix = "remove blocked arguments in one place that every transport passes through",
     .example = "def dispatch(tool, args):\n"
                "+    args = {k: v for k, v in args.items() if k not in BLOCKED.get(tool, ())}\n"
                "    return HANDLERS[tool](args)\n"},
    {.id = "request-replayed",
     .summary = "one request ran a handler more than once",
     .description = "A request stayed in place after its handler had run, usually because the "
                    "reply failed, and was served again.",
     .fix = "consume the request before dispatching it",
     .example = "request = json.loads(path.read_text())\n"
                "+path.unlink()\n"
                "reply(dispatch(request))\n"
                "-path.unlink()\n"},
    {.id = "wrong-session",
     .summary = "a handler was told another session's identity",
     .description = "A handler ran for one session under the name of another, so its files, "
                    "approvals and audit records go to the wrong owner.",
     .fix = "pass the session's identity along with the request",
     .confirms = "shared-session-state session-env-write context-lost",
     .example = "def dispatch(session, tool, args):\n"
                "-    return HANDLERS[tool](args, session_id=last_session_id)\n"
                "+    return HANDLERS[tool](args, session_id=session.id)\n"},
    {.id = "loop-stalled",
     .summary = "after some request, a well-formed one is no longer served",
     .description = "One request ended or blocked the dispatch loop, so that later, valid requests "
                    "got no reply.",
     .fix = "check each request's shape, and handle its errors inside the loop",
     .example = "for line in connection:\n"
                "-    reply(dispatch(json.loads(line)[\"tool\"]))\n"
                "+    try:\n"
                "+        reply(dispatch(json.loads(line)[\"tool\"]))\n"
                "+    except Exception:\n"
                "+        reply({\"error\": \"bad request\"})\n"},
    {.id = "transport-mismatch",
     .summary = "two transports decide the same request differently",
     .description = "The same request under the same grant was served on one transport and refused "
                    "on another, and no other rule says which is wrong.",
     .fix = "decide requests in one function that every transport calls",
     .confirms = "unchecked-dispatch",
     .example = "def serve_socket(request):\n"
                "    return decide(request[\"tool\"])\n"
                "\n"
                "def serve_file(request):\n"
                "-    return decide(request[\"tool\"].strip())\n"
                "+    return decide(request[\"tool\"])\n"},
    {.id = "profile-bleed",
     .summary = "a setting held another profile's value, or lost an exported one",
     .description = "A profile read something other than what it reads alone in a fresh process. A "
                    "profile that asks for a container can end up running on the host.",
     .fix = "read settings from the profile's own scope, and never copy them into the process",
     .confirms = "unscoped-latch unscoped-cache session-env-write scope-frozen-at-import",
     .example = "def backend(profile):\n"
                "-    os.environ.setdefault(\"BACKEND\", profile.backend)\n"
                "-    return os.environ[\"BACKEND\"]\n"
                "+    return profile.backend\n"},
    {.id = "data-race",
     .summary = "two threads touched the same memory with nothing to order them",
     .description = "ThreadSanitizer saw two unordered accesses, at least one a write. If the "
                    "memory holds a grant, a lock hides the race and leaves the bleed.",
     .fix = "give each session its own copy, or guard truly shared state with a lock",
     .confirms = "shared-session-state",
     .example = "def record(call):\n"
                "-    totals[call.tool] += 1\n"
                "+    with totals_lock:\n"
                "+        totals[call.tool] += 1\n"},
    {.id = "deadlock",
     .summary = "every thread is waiting for another",
     .description =
         "Under some schedule no thread can go on, as when two locks are taken in opposite orders.",
     .fix = "take locks in one order everywhere",
     .example = "def resolve():\n"
                "    with sessions_lock, cache_lock:\n"
                "        ...\n"
                "\n"
                "def evict():\n"
                "-    with cache_lock, sessions_lock:\n"
                "+    with sessions_lock, cache_lock:\n"
                "        ...\n"},
    {.id = "crash",
     .summary = "the target crashed",
     .description = "A scenario ended the target's process with a signal, a sanitizer's report or "
                    "an error that nothing handled.",
     .fix = "check the size and type of whatever a request supplies",
     .example = "def dispatch(request):\n"
                "+    if request[\"tool\"] not in HANDLERS:\n"
                "+        return refuse(\"unknown tool\")\n"
                "    return HANDLERS[request[\"tool\"]](request[\"args\"])\n"},
    {.id = "timeout",
     .summary = "a scenario did not finish",
     .description = "A scenario ran past its time limit, and did so again in a fresh process with "
                    "a longer one.",
     .fix = "put a bound on every wait and loop that a request can steer",
     .example = "def wait_for(reply):\n"
                "-    reply.ready.wait()\n"
                "+    if not reply.ready.wait(timeout=30):\n"
                "+        raise TimeoutError\n"},
};

const gf_rule *gf_dynamic_rule_at(size_t index)
{
    return index < GF_COUNT(rules) ? &rules[index] : NULL;
}
