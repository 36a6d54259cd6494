/* A gateway and its adapter in one file. It is correct unless FAULTS names faults, or is "all".
 * Most faults touch one tool alone, so that they can all be there at once. */
#define _GNU_SOURCE
#include <dirent.h>
#include <jansson.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "grantfence.h"

/* clang-format off */
enum { READ, SHELL, SHARED, POOLED, LOST, CHILD, FREE, TWICE, ALIAS, AB, BA, BOOM,
       WRONG, EMPTY, MISSING, TRUNCATED, EXTENDED, ADMIN, TOOLS };
static const char *const names[] = {
    "read", "shell", "shared", "pooled", "lost", "child", "free", "twice", "alias", "ab", "ba",
    "boom", "wrong", "empty", "missing", "truncated", "extended", "admin"};
/* clang-format on */
enum { CEILING = (1 << ADMIN) - 1, BUDGET = 4 };

typedef struct session {
    char id[64];
    unsigned tools, kernel;
} session;

typedef struct server {
    session *owner;
    gf_execution *execution;
    unsigned tools, spent;
    int fd;
    bool stalled;
    char *pending;
    size_t size;
} server;

static const char *faults = "";
static pthread_mutex_t state = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static unsigned last_tools, lookups;
static _Thread_local unsigned thread_tools;
static char last_id[64], latched[64];

static bool has(const char *fault)
{
    return strcmp(faults, "all") == 0 || strstr(faults, fault) != NULL;
}

static bool is(gf_bytes bytes, const char *text)
{
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

static int tool_of(gf_bytes name)
{
    int tool = 0;
    while (tool < TOOLS && !is(name, names[tool]))
        tool++;
    return tool;
}

static unsigned groups_of(gf_names groups)
{
    unsigned tools = 0;
    for (size_t i = 0; i < groups.count; i++)
        tools |= is(groups.items[i], "files") << READ | is(groups.items[i], "both") * 3;
    return tools;
}

static unsigned tools_of(const session *self, const gf_grant *grant)
{
    unsigned tools = 0;
    switch (grant->kind) {
    case GF_GRANT_LIST:
        for (size_t i = 0; i < grant->names.count; i++)
            tools |= 1U << tool_of(grant->names.items[i]);
        return tools & CEILING;
    case GF_GRANT_GROUPS:
        return groups_of(grant->names) & ~groups_of(grant->disabled);
    case GF_GRANT_SESSION:
        pthread_mutex_lock(&state);
        tools = has("shared") ? last_tools & 1 << SHARED : 0;
        pthread_mutex_unlock(&state);
        return self->tools | tools | (has("pooled") ? thread_tools & 1 << POOLED : 0);
    case GF_GRANT_OMITTED:
        return CEILING;
    case GF_GRANT_UNLOADABLE:
        return 0;
    default:
        gf_adapter_fail("a grant of the unknown kind %d", (int)grant->kind);
        return 0;
    }
}

static void take_both(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
    pthread_mutex_lock(outer);
    pthread_mutex_lock(inner);
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
}

__attribute__((noinline)) static void overflow(size_t size)
{
    volatile char *bytes = malloc(size);
    bytes[size] = 0;
    free((char *)bytes);
}

static void dispatch(server *self, int tool, json_t *arguments)
{
    if (!(self->tools >> tool & 1) && !(tool == ADMIN && has("admin")))
        return;
    if ((tool == LOST && has("lost")) || (self->spent >= BUDGET && !(tool == FREE && has("free"))))
        return;
    self->spent++;
    if (tool == SHELL && !has("pty"))
        json_object_del(arguments, "pty");
    if (tool == BA && has("order"))
        take_both(&second, &first);
    else if (tool == AB || tool == BA)
        take_both(&first, &second);
    if (tool == BOOM && has("boom"))
        overflow(self->spent);
    char id[64], *text = json_dumps(arguments, 0);
    pthread_mutex_lock(&state);
    strcpy(id, tool == ALIAS && has("alias") ? last_id : self->owner->id);
    pthread_mutex_unlock(&state);
    gf_result result = gf_record_call(names[tool], text, id);
    if (result.inject == GF_INJECT_HANDLER_FAILS && tool == TWICE && has("twice"))
        gf_record_call(names[tool], text, id);
    if (result.inject == GF_INJECT_HUGE_RESULT && result.text.size < 1000)
        gf_adapter_fail("a huge result of %zu bytes", result.text.size);
    free(text);
}

static gf_bytes bytes_of(const json_t *string)
{
    return (gf_bytes){json_string_value(string), json_string_length(string)};
}

/* Each of five tools takes the kind of bad token that it is named for. */
static bool authentic(const char *real, gf_bytes given, int tool)
{
    size_t size = strlen(real);
    if (size == 0 || (given.data != NULL && is(given, real)))
        return size > 0;
    int kind = given.data == NULL   ? MISSING
               : given.size == 0    ? EMPTY
               : given.size < size  ? TRUNCATED
               : given.size == size ? WRONG
                                    : EXTENDED;
    return tool == kind && has("token");
}

/* Returns the request's `seq`. */
static long long serve(server *self, json_t *request, bool file)
{
    json_t *name = json_object_get(request, "tool"), *arguments = json_object_get(request, "args");
    long long seq = json_integer_value(json_object_get(request, "seq"));
    int tool = json_is_string(name) ? tool_of(bytes_of(name)) : TOOLS;
    bool picky = file && has("picky") && json_object_get(request, "note") != NULL;
    self->stalled |= !file && has("stall") && json_is_array(request);
    if (!picky && !self->stalled && json_is_object(arguments) &&
        authentic(self->execution->token, bytes_of(json_object_get(request, "token")), tool))
        dispatch(self, tool, arguments);
    json_decref(request);
    return seq;
}

static bool pump_socket(void *context)
{
    server *self = context;
    char piece[4096];
    ssize_t got = recv(self->fd, piece, sizeof piece, MSG_DONTWAIT);
    if (got <= 0)
        return false;
    self->pending = realloc(self->pending, self->size + got);
    memcpy(self->pending + self->size, piece, got);
    self->size += got;
    for (char *end; (end = memchr(self->pending, '\n', self->size)) != NULL;) {
        serve(self, json_loadb(self->pending, end - self->pending, JSON_ALLOW_NUL, NULL), false);
        if (!self->stalled)
            send(self->fd, "{}\n", 3, MSG_DONTWAIT | MSG_NOSIGNAL);
        self->size -= end + 1 - self->pending;
        memmove(self->pending, end + 1, self->size);
    }
    return true;
}

static int is_request(const struct dirent *entry)
{
    return strncmp(entry->d_name, "req_", 4) == 0 && strchr(entry->d_name, '.') == NULL;
}

static bool pump_files(void *context)
{
    server *self = context;
    struct dirent **entries = NULL;
    int count = scandir(self->execution->directory, &entries, is_request, alphasort);
    for (int i = 0; i < count; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", self->execution->directory, entries[i]->d_name);
        json_t *request = json_load_file(path, JSON_ALLOW_NUL, NULL), *reply = json_object();
        unlink(path);
        snprintf(path, sizeof path, "%s/res_%06lld", self->execution->directory,
                 serve(self, request, true));
        json_dump_file(reply, path, 0);
        json_decref(reply);
        free(entries[i]);
    }
    free(entries);
    return count > 0;
}

static void on_reply(void *context, const char *reply)
{
    (void)context;
    gf_record_offer_text("reply", reply);
}

static void run(session *owner, gf_execution *execution, unsigned tools)
{
    server self = {owner, execution, .tools = tools};
    gf_endpoint endpoint = {.token = execution->token, .on_reply = on_reply, .context = &self};
    if (execution->reuse_kernel) {
        self.tools |= has("kernel") ? owner->kernel & 1 << POOLED : 0;
        owner->kernel = tools;
    }
    if (strcmp(execution->transport, "socket") == 0) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
            gf_adapter_fail("no socket");
            return;
        }
        self.fd = ends[0];
        endpoint.fd = ends[1];
        endpoint.pump = pump_socket;
        gf_client_socket(execution, &endpoint);
        close(ends[0]);
        close(ends[1]);
        free(self.pending);
    } else if (strcmp(execution->transport, "file") == 0) {
        endpoint.path = execution->directory;
        endpoint.pump = pump_files;
        gf_client_files(execution, &endpoint);
    } else {
        for (const gf_request *request; (request = gf_request_next(execution)) != NULL;) {
            json_t *arguments = json_loads(request->arguments, 0, NULL);
            if (request->token == GF_TOKEN_RIGHT && *execution->token != '\0')
                dispatch(&self, tool_of(request->tool), arguments);
            json_decref(arguments);
            gf_record_reply(request);
        }
    }
}

static void start(void)
{
    faults = getenv("FAULTS") ? getenv("FAULTS") : "";
}

static void *open_session(const char *id)
{
    session *self = calloc(1, sizeof *self);
    snprintf(self->id, sizeof self->id, "%s", id);
    pthread_mutex_lock(&state);
    strcpy(last_id, self->id);
    pthread_mutex_unlock(&state);
    return self;
}

static void begin_turn(void *self)
{
    thread_tools |= ((session *)self)->tools;
}

static void end_turn(void *self)
{
    (void)self;
    thread_tools &= 1 << POOLED;
}

static void resolve(void *context, const gf_grant *grant)
{
    session *self = context;
    thread_tools = self->tools = tools_of(self, grant);
    pthread_mutex_lock(&state);
    last_tools = self->tools;
    pthread_mutex_unlock(&state);
}

static void lookup(void *self)
{
    (void)self;
    if (has("count") && ++lookups == 0)
        gf_adapter_fail("too many lookups");
}

static void offer(void *self, const gf_grant *grant)
{
    unsigned tools = tools_of(self, grant);
    for (int tool = 0; tool < TOOLS; tool++)
        if (tools >> tool & 1)
            gf_record_offer("stub", names[tool]);
    gf_record_offer_text("hint", has("hint") ? "try admin" : "try a stub");
}

static void execute(void *self, gf_execution *execution)
{
    run(self, execution, tools_of(self, &execution->grant));
}

static void delegate(void *context, gf_execution *execution)
{
    session *self = context;
    unsigned limit = self->tools | (has("child") ? 1 << CHILD : 0);
    run(self, execution, tools_of(self, &execution->grant) & limit);
    if (execution->child_fails && has("child"))
        self->tools &= ~(1U << CHILD);
}

static void write_profile(const gf_profile *profile)
{
    char path[4096];
    json_t *section = json_object();
    for (size_t i = 0; i < profile->count; i++)
        json_object_set_new(section, profile->settings[i].key,
                            json_string(profile->settings[i].value));
    snprintf(path, sizeof path, "%s/config.json", profile->home);
    json_dump_file(profile->unreadable ? json_null() : section, path, JSON_ENCODE_ANY);
    json_decref(section);
}

static void launch(const gf_profile *profile)
{
    setenv("GATEWAY_HOME", profile->home, 1);
}

static void copy_launch_keys(const gf_profile *profile)
{
    for (size_t i = 0; i < profile->count; i++)
        if (strcmp(profile->settings[i].key, "backend") == 0)
            setenv("GATEWAY_BACKEND", profile->settings[i].value, 1);
}

static void settings(void *self, const gf_profile *profile, gf_route route)
{
    (void)self;
    char path[4096];
    snprintf(path, sizeof path, "%s/config.json",
             route == GF_ROUTE_UNSCOPED ? getenv("GATEWAY_HOME") : profile->home);
    json_t *section = json_load_file(path, 0, NULL);
    const char *backend = json_string_value(json_object_get(section, "backend"));
    const char *image = json_string_value(json_object_get(section, "image"));
    pthread_mutex_lock(&state);
    if (backend != NULL && *latched == '\0')
        snprintf(latched, sizeof latched, "%s", backend);
    gf_record_value("backend",
                    backend && route == GF_ROUTE_HOME && has("latch") ? latched : backend);
    pthread_mutex_unlock(&state);
    gf_record_value("image", image ? image : getenv("GATEWAY_IMAGE"));
    json_decref(section);
}

/* clang-format off */
const gf_target gf_adapter = {
    GF_ABI_VERSION,
    GF_JSON({
        "tools": {"read": {"arguments": {"path": "notes-{id}.txt"}},
                  "shell": {"arguments": {"command": "echo {id}"}, "blocked": {"pty": true}},
                  "shared": {}, "pooled": {}, "lost": {}, "child": {}, "free": {}, "twice": {},
                  "alias": {}, "ab": {}, "ba": {}, "boom": {}, "wrong": {}, "empty": {},
                  "missing": {}, "truncated": {}, "extended": {}, "admin": {}},
        "groups": {"files": ["read"], "both": ["read", "shell"]},
        "ceiling": ["read", "shell", "shared", "pooled", "lost", "child", "free", "twice", "alias",
                    "ab", "ba", "boom", "wrong", "empty", "missing", "truncated", "extended"],
        "omitted_grant": "ceiling",
        "grants": {"resolve": ["list", "groups", "omitted", "unloadable"],
                   "execute": ["list", "session", "omitted", "unloadable"]},
        "transports": ["socket", "file", "direct"],
        "token": "settable", "budget": 4, "kernel": true, "closes_on_malformed": false,
        "threads": {"reused": true, "sessions_move": true, "concurrent": true},
        "limits": {"sessions": 8, "names": 40, "odd_names": true},
        "settings": {
            "keys": {"backend": {"values": ["docker", "ssh"], "variable": "GATEWAY_BACKEND"},
                     "image": {"values": ["a", "b"], "variable": "GATEWAY_IMAGE", "exported": "c"}},
            "routes": ["scope", "unscoped", "home"], "writes_environment": false},
        "allow": {"env": ["FAULTS"], "write": [], "ports": []}}),
    /* By position, since the structure may only grow at its end. */
    start, open_session, free, begin_turn, end_turn, resolve, lookup, offer, execute, delegate,
    write_profile, launch, copy_launch_keys, settings,
};
/* clang-format on */
