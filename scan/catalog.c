/* What each static rule means. The tests scan both versions of each example. */
#include "scan/scan.h"

static const gf_rule rules[] = {
    {.id = "empty-grant-widened",
     .summary = "an empty allow-list is treated as no restriction",
     .description = "A truth or length test cannot tell a list that was never given from one that "
                    "allows nothing. Where the empty case picks a default, skips the check or "
                    "answers yes, the narrowest grant becomes the widest.",
     .fix = "test for a missing list explicitly, and let an empty one allow nothing",
     .languages = "Python, TypeScript, C",
     .example = "def offered(tools, allowed):\n"
                "-    if not allowed:\n"
                "+    if allowed is None:\n"
                "        return tools\n"
                "    return [tool for tool in tools if tool.name in allowed]\n"},
    {.id = "shared-session-state",
     .summary = "a session's grant, identity or credential is kept in shared state",
     .description = "One call stores a session's value in a global, a class attribute or an object "
                    "that all sessions use, and another call reads it back. The reader gets the "
                    "value of whichever session wrote last.",
     .fix =
         "keep the value with the session: pass it, key it by session, or use a context variable",
     .languages = "Python, TypeScript, C",
     .example = "-current_user = None\n"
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
    {.id = "session-env-write",
     .summary = "a session's value is written to the process environment or working folder",
     .description =
         "The environment and the working folder belong to the whole process. Every other session, "
         "and every child process, sees the value until something overwrites it.",
     .fix = "pass the value as an argument, or in the child process's own environment",
     .languages = "Python, TypeScript, C",
     .example = "def run(session, argv):\n"
                "-    os.environ[\"API_TOKEN\"] = session.token\n"
                "-    return subprocess.run(argv)\n"
                "+    return subprocess.run(argv, env={\"API_TOKEN\": session.token})\n"},
    {.id = "unscoped-latch",
     .summary = "a process-wide one-shot guards work that depends on the profile",
     .description = "A flag lets some work run only once, but its result depends on the profile or "
                    "session that is current. The first caller decides for all who follow.",
     .fix = "key the one-shot by profile, or do the work for each scope",
     .languages = "Python, TypeScript, C",
     .example = "-mounted = False\n"
                "+mounted = set()\n"
                "\n"
                "def prepare(profile):\n"
                "-    global mounted\n"
                "-    if not mounted:\n"
                "+    if profile.name not in mounted:\n"
                "        mount(profile.volumes)\n"
                "-        mounted = True\n"
                "+        mounted.add(profile.name)\n"},
    {.id = "unscoped-cache",
     .summary = "a cache's key leaves out the caller that its value depends on",
     .description =
         "The value is computed from a credential, user, profile or grant that is not part of the "
         "key. The next caller with the same key gets the first caller's result.",
     .fix = "add the caller, profile or grant to the key",
     .languages = "Python, TypeScript, C",
     .example = "listings = {}\n"
                "\n"
                "def list_tools(server, token):\n"
                "-    key = server\n"
                "+    key = (server, token)\n"
                "    if key not in listings:\n"
                "        listings[key] = fetch_tools(server, token)\n"
                "    return listings[key]\n"},
    {.id = "unchecked-dispatch",
     .summary = "an entry point dispatches without the check that its siblings make",
     .description = "Tools are filtered when they are listed but not when they are called, or one "
                    "of several routes to a handler skips the permission check. A caller who knows "
                    "the name needs no listing.",
     .fix = "make the check in the one function that every route to a handler passes through",
     .languages = "Python, TypeScript, C",
     .example = "def list_tools(session):\n"
                "    return [name for name in TOOLS if name in session.allowed]\n"
                "\n"
                "def call_tool(session, name, args):\n"
                "+    if name not in session.allowed:\n"
                "+        raise PermissionError(name)\n"
                "    return TOOLS[name](args)\n"},
    {.id = "fail-open",
     .summary = "an error in a permission check leads to allow",
     .description = "When the check itself fails, the code answers yes or carries on. Whoever can "
                    "make it fail passes it.",
     .fix = "refuse when the check cannot be made",
     .languages = "Python, TypeScript, C",
     .example = "def is_allowed(user, tool):\n"
                "    try:\n"
                "        return policy.query(user, tool)\n"
                "    except ConnectionError:\n"
                "-        return True\n"
                "+        return False\n"},
    {.id = "loose-name-match",
     .summary = "a capability name is compared by prefix or substring, or changed after the check",
     .description = "A grant of one name also admits names that start with it or contain it, or "
                    "the name that is dispatched is not the one that was checked. A folder that is "
                    "tested by prefix also admits its siblings: /srv/app lets in /srv/app-keys.",
     .fix = "normalise the name first, then compare it whole; compare a path part by part",
     .languages = "Python, TypeScript, C",
     .example = "def is_allowed(name, allowed):\n"
                "-    return any(name.startswith(entry) for entry in allowed)\n"
                "+    return name in allowed\n"},
    {.id = "missing-restore",
     .summary = "scoped state is not put back on the error path",
     .description = "State is swapped in, work is done, and the state is put back only if the work "
                    "succeeds. After an error, the next user of the thread or object inherits it.",
     .fix = "restore in a finally block, or on every path out",
     .languages = "Python, TypeScript, C",
     .example = "def run_as(session, user, work):\n"
                "    previous = session.user\n"
                "    session.user = user\n"
                "-    work()\n"
                "-    session.user = previous\n"
                "+    try:\n"
                "+        work()\n"
                "+    finally:\n"
                "+        session.user = previous\n"},
    {.id = "inherited-secrets",
     .summary = "a tool, a script or a tool server is started with the gateway's whole environment",
     .description = "The environment holds the operator's keys. A command that a model wrote, or a "
                    "tool server that someone else did, can read them all and send them on.",
     .fix = "give the child an environment of its own, with only the variables that it needs",
     .languages = "Python, TypeScript, C",
     .example = "def shell_tool(command):\n"
                "-    return subprocess.run(command, shell=True)\n"
                "+    return subprocess.run(command, shell=True, env={\"PATH\": os.defpath})\n"},
    {.id = "context-lost",
     .summary = "work is handed to a thread without the context variables that it reads",
     .description =
         "A new thread or pool worker does not inherit context variables. The work reads their "
         "defaults, and so runs outside the session or profile that asked for it.",
     .fix = "run the work through contextvars.copy_context().run",
     .languages = "Python",
     .example = "tenant = ContextVar(\"tenant\", default=\"public\")\n"
                "\n"
                "def search(text):\n"
                "    return query(tenant.get(), text)\n"
                "\n"
                "def handle(request, pool):\n"
                "    tenant.set(request.tenant)\n"
                "-    return pool.submit(search, request.text)\n"
                "+    return pool.submit(copy_context().run, search, request.text)\n"},
    {.id = "scope-frozen-at-import",
     .summary = "a module constant is computed from the current profile",
     .description = "A value that depends on the current profile is computed once, on import. "
                    "Every later profile gets the value of the one that was current then.",
     .fix = "compute the value where it is used",
     .languages = "Python, TypeScript",
     .example = "profile = ContextVar(\"profile\", default=\"main\")\n"
                "\n"
                "def home():\n"
                "    return ROOT / profile.get()\n"
                "\n"
                "-TOKENS = home() / \"tokens.json\"\n"
                "-\n"
                "def read_tokens():\n"
                "-    return TOKENS.read_text()\n"
                "+    return (home() / \"tokens.json\").read_text()\n"},
};

const gf_rule *gf_scan_rule_at(size_t index)
{
    return index < GF_COUNT(rules) ? &rules[index] : NULL;
}
