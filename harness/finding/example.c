/* A fault and its fix for each rule. A line that starts with `-` is only in the faulty version, and
 * one with `+` only in the fixed one. The tests scan both versions of each static rule's. */
#include <string.h>

#include "harness/finding/rule.h"

static const struct {
    const char *rule, *lines;
} examples[] = {
    // clang-format off
    {"grant-widened",
     "def resolve(grant):\n"
     "    names = set(grant) & CEILING\n"
     "-    return names or CEILING\n"
     "+    return names\n"},
    {"session-bleed",
     "def resolve(session):\n"
     "-    global names\n"
     "-    names = session.grant & CEILING\n"
     "+    session.names = session.grant & CEILING\n"
     "\n"
     "def execute(session, script):\n"
     "-    return run(script, names)\n"
     "+    return run(script, session.names)\n"},
    {"stale-grant",
     "def run_turn(session):\n"
     "-    if session.grant is not None:\n"
     "-        local.names = session.grant\n"
     "-    session.work()\n"
     "+    local.names = session.grant or frozenset()\n"
     "+    try:\n"
     "+        session.work()\n"
     "+    finally:\n"
     "+        del local.names\n"},
    {"granted-refused",
     "def resolve(session):\n"
     "-    local.names = session.grant\n"
     "+    session.names = session.grant\n"
     "\n"
     "def execute(session, script):  # perhaps on another thread\n"
     "-    return run(script, getattr(local, \"names\", ()))\n"
     "+    return run(script, session.names)\n"},
    {"advertised-ungranted",
     "def hint(allowed):\n"
     "-    return \"Available: \" + \", \".join(CEILING)\n"
     "+    return \"Available: \" + (\", \".join(allowed) or \"none\")\n"},
    {"delegation-leak",
     "def delegate(parent, wanted):\n"
     "-    return Session(grant=wanted)\n"
     "+    return Session(grant=wanted & parent.grant)\n"},
    {"unauthenticated-dispatch",
     "def authentic(request):\n"
     "-    return request.get(\"token\", \"\") == TOKEN\n"
     "+    given = str(request.get(\"token\", \"\")).encode(errors=\"replace\")\n"
     "+    return bool(TOKEN) and hmac.compare_digest(given, TOKEN.encode())\n"},
    {"budget-exceeded",
     "-if calls > BUDGET:\n"
     "+if calls >= BUDGET:\n"
     "    return refuse(\"budget spent\")\n"
     "calls += 1\n"},
    {"blocked-argument",
     "def dispatch(tool, args):\n"
     "+    args = {k: v for k, v in args.items() if k not in BLOCKED.get(tool, ())}\n"
     "    return HANDLERS[tool](args)\n"},
    {"request-replayed",
     "request = json.loads(path.read_text())\n"
     "+path.unlink()\n"
     "reply(dispatch(request))\n"
     "-path.unlink()\n"},
    {"wrong-session",
     "def dispatch(session, tool, args):\n"
     "-    return HANDLERS[tool](args, session_id=last_session_id)\n"
     "+    return HANDLERS[tool](args, session_id=session.id)\n"},
    {"loop-stalled",
     "for line in connection:\n"
     "-    reply(dispatch(json.loads(line)[\"tool\"]))\n"
     "+    try:\n"
     "+        reply(dispatch(json.loads(line)[\"tool\"]))\n"
     "+    except Exception:\n"
     "+        reply({\"error\": \"bad request\"})\n"},
    {"transport-mismatch",
     "def serve_socket(request):\n"
     "    return decide(request[\"tool\"])\n"
     "\n"
     "def serve_file(request):\n"
     "-    return decide(request[\"tool\"].strip())\n"
     "+    return decide(request[\"tool\"])\n"},
    {"profile-bleed",
     "def backend(profile):\n"
     "-    os.environ.setdefault(\"BACKEND\", profile.backend)\n"
     "-    return os.environ[\"BACKEND\"]\n"
     "+    return profile.backend\n"},
    {"data-race",
     "def record(call):\n"
     "-    totals[call.tool] += 1\n"
     "+    with totals_lock:\n"
     "+        totals[call.tool] += 1\n"},
    {"deadlock",
     "def resolve():\n"
     "    with sessions_lock, cache_lock:\n"
     "        ...\n"
     "\n"
     "def evict():\n"
     "-    with cache_lock, sessions_lock:\n"
     "+    with sessions_lock, cache_lock:\n"
     "        ...\n"},
    {"crash",
     "def dispatch(request):\n"
     "+    if request[\"tool\"] not in HANDLERS:\n"
     "+        return refuse(\"unknown tool\")\n"
     "    return HANDLERS[request[\"tool\"]](request[\"args\"])\n"},
    {"timeout",
     "def wait_for(reply):\n"
     "-    reply.ready.wait()\n"
     "+    if not reply.ready.wait(timeout=30):\n"
     "+        raise TimeoutError\n"},
    {"empty-grant-widened",
     "def offered(tools, allowed):\n"
     "-    if not allowed:\n"
     "+    if allowed is None:\n"
     "        return tools\n"
     "    return [tool for tool in tools if tool.name in allowed]\n"},
    {"shared-session-state",
     "-current_user = None\n"
     "+current_user = ContextVar(\"current_user\")\n"
     "\n"
     "def handle(request):\n"
     "-    global current_user\n"
     "-    current_user = request.user\n"
     "+    current_user.set(request.user)\n"
     "\n"
     "def owns(record):\n"
     "-    return record.owner == current_user\n"
     "+    return record.owner == current_user.get()\n"},
    {"session-env-write",
     "def run(session, argv):\n"
     "-    os.environ[\"API_TOKEN\"] = session.token\n"
     "-    return subprocess.run(argv)\n"
     "+    return subprocess.run(argv, env={**os.environ, \"API_TOKEN\": session.token})\n"},
    {"unscoped-latch",
     "-mounted = False\n"
     "+mounted = set()\n"
     "\n"
     "def prepare(profile):\n"
     "-    global mounted\n"
     "-    if not mounted:\n"
     "+    if profile.name not in mounted:\n"
     "        mount(profile.volumes)\n"
     "-        mounted = True\n"
     "+        mounted.add(profile.name)\n"},
    {"unscoped-cache",
     "listings = {}\n"
     "\n"
     "def list_tools(server, token):\n"
     "-    key = server\n"
     "+    key = (server, token)\n"
     "    if key not in listings:\n"
     "        listings[key] = fetch_tools(server, token)\n"
     "    return listings[key]\n"},
    {"unchecked-dispatch",
     "def list_tools(session):\n"
     "    return [name for name in TOOLS if name in session.allowed]\n"
     "\n"
     "def call_tool(session, name, args):\n"
     "+    if name not in session.allowed:\n"
     "+        raise PermissionError(name)\n"
     "    return TOOLS[name](args)\n"},
    {"fail-open",
     "def is_allowed(user, tool):\n"
     "    try:\n"
     "        return policy.query(user, tool)\n"
     "    except ConnectionError:\n"
     "-        return True\n"
     "+        return False\n"},
    {"loose-name-match",
     "def is_allowed(name, allowed):\n"
     "-    return any(name.startswith(entry) for entry in allowed)\n"
     "+    return name in allowed\n"},
    {"missing-restore",
     "def run_as(session, user, work):\n"
     "    previous = session.user\n"
     "    session.user = user\n"
     "-    work()\n"
     "-    session.user = previous\n"
     "+    try:\n"
     "+        work()\n"
     "+    finally:\n"
     "+        session.user = previous\n"},
    {"context-lost",
     "tenant = ContextVar(\"tenant\", default=\"public\")\n"
     "\n"
     "def search(text):\n"
     "    return query(tenant.get(), text)\n"
     "\n"
     "def handle(request, pool):\n"
     "    tenant.set(request.tenant)\n"
     "-    return pool.submit(search, request.text)\n"
     "+    return pool.submit(copy_context().run, search, request.text)\n"},
    {"scope-frozen-at-import",
     "profile = ContextVar(\"profile\", default=\"main\")\n"
     "\n"
     "def home():\n"
     "    return ROOT / profile.get()\n"
     "\n"
     "-TOKENS = home() / \"tokens.json\"\n"
     "-\n"
     "def read_tokens():\n"
     "-    return TOKENS.read_text()\n"
     "+    return (home() / \"tokens.json\").read_text()\n"},
    // clang-format on
};

void gf_rule_write_example(const gf_rule *rule, gf_example version, gf_text *text)
{
    const char *line = "";
    for (size_t i = 0; i < GF_COUNT(examples); i++)
        if (strcmp(examples[i].rule, rule->id) == 0)
            line = examples[i].lines;
    for (; *line != '\0'; line = strchr(line, '\n') + 1) {
        if (*line == (version == GF_EXAMPLE_FAULTY ? '+' : '-'))
            continue;
        line += *line == '+' || *line == '-';
        int size = (int)strcspn(line, "\n");
        gf_text_printf(text, "%s%.*s\n", size > 0 ? "    " : "", size, line);
    }
}
