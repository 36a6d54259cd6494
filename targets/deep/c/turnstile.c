#include "turnstile.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define ITEM(name) {name, sizeof(name) - 1},
static const ts_name tools[] = {ITEM(TS_FIRST_TOOL) TS_SANDBOXED(ITEM) ITEM(TS_HOST_TOOL)};
enum { TOOLS = sizeof tools / sizeof *tools, CEILING = TOOLS - 1, INDEX = 1024, BUCKETS = 37 };

/* A kernel in which a tool failed is parked when the turn ends, and restarted ahead of need. */
typedef enum kernel_state { KERNEL_SOUND, KERNEL_HURT, KERNEL_PARKED, KERNEL_WARM } kernel_state;

#ifdef FAULT_INCIDENT_WRAP
typedef uint8_t incident;
#else
typedef uint64_t incident;
#endif

struct ts_session {
    unsigned long serial;
    ts_grant grant;
    kernel_state kernel;
    ts_grant checkpoint;
    incident incidents;
};

struct ts_script {
    ts_session *session;
    ts_grant grant;
    bool in_kernel;
    struct {
        bool used;
        uint8_t tag;
        int tool;
    } passed[BUCKETS];
};

/* The grant that was resolved last, which its session reads without a lock. */
static struct {
    pthread_mutex_t writer;
    atomic_uint version; /* odd while it is written */
    atomic_ulong owner;
    _Atomic uint64_t words[TS_WORDS];
} latest = {.writer = PTHREAD_MUTEX_INITIALIZER};

static ts_handler *run_tool;
static atomic_ulong serials;
static short places[INDEX]; /* from 1 */

static uint32_t hash(ts_name name)
{
    uint32_t value = 2166136261U;
    for (size_t i = 0; i < name.size; i++)
        value = (value ^ (unsigned char)name.data[i]) * 16777619U;
    return value;
}

static int find(ts_name name)
{
    for (size_t at = hash(name) % INDEX; places[at] != 0; at = (at + 1) % INDEX) {
        const ts_name *tool = &tools[places[at] - 1];
        if (tool->size == name.size && memcmp(tool->data, name.data, name.size) == 0)
            return places[at] - 1;
    }
    return -1;
}

void ts_start(ts_handler *handler)
{
    run_tool = handler;
    memset(places, 0, sizeof places);
    for (int tool = 0; tool < TOOLS; tool++) {
        size_t at = hash(tools[tool]) % INDEX;
        while (places[at] != 0)
            at = (at + 1) % INDEX;
        places[at] = (short)(tool + 1);
    }
}

static bool has(const ts_grant *grant, int tool)
{
    return grant->words[tool / 64] >> tool % 64 & 1;
}

static void add(ts_grant *grant, int tool)
{
    grant->words[tool / 64] |= UINT64_C(1) << tool % 64;
}

#ifdef FAULT_FULL_MASK
typedef uint32_t entries; /* a bit for each entry that was kept */
#define ONE_MORE(kept) ((kept) << 1 | 1)
#else
typedef size_t entries;
#define ONE_MORE(kept) ((kept) + 1)
#endif
#define NO_LIST ((entries)-1)

static ts_grant finish(ts_grant grant, entries kept)
{
    if (kept == NO_LIST)
        for (int tool = 0; tool < CEILING; tool++)
            add(&grant, tool);
    return grant;
}

ts_grant ts_grant_of(const ts_name *names, size_t count)
{
    ts_grant grant = {0};
    entries kept = 0;
    for (size_t i = 0; i < count; i++) {
        int tool = find(names[i]);
        if (tool < 0 || tool >= CEILING || has(&grant, tool))
            continue;
        add(&grant, tool);
        kept = ONE_MORE(kept);
    }
    return finish(grant, kept);
}

ts_grant ts_grant_omitted(void)
{
    return finish((ts_grant){0}, NO_LIST);
}

ts_session *ts_open(void)
{
    ts_session *session = calloc(1, sizeof *session);
    if (session == NULL)
        abort();
    session->serial = ++serials;
    return session;
}

void ts_close(ts_session *session)
{
    free(session);
}

void ts_resolve(ts_session *session, ts_grant grant)
{
    session->grant = grant;
    pthread_mutex_lock(&latest.writer);
    latest.version++;
    for (int i = 0; i < TS_WORDS; i++)
        latest.words[i] = grant.words[i];
    latest.owner = session->serial;
    latest.version++;
    pthread_mutex_unlock(&latest.writer);
}

ts_grant ts_recall(ts_session *session)
{
    unsigned version = latest.version;
    if (version % 2 == 1 || latest.owner != session->serial)
        return session->grant;
    ts_grant copy;
    for (int i = 0; i < TS_WORDS; i++)
        copy.words[i] = latest.words[i];
#ifdef FAULT_TORN_READ
    bool intact = latest.owner == session->serial;
#else
    bool intact = latest.version == version;
#endif
    return intact ? copy : session->grant;
}

size_t ts_search(ts_session *session)
{
    if (session->kernel == KERNEL_PARKED)
        session->kernel = KERNEL_WARM;
    ts_grant grant = ts_recall(session);
    size_t count = 0;
    for (int i = 0; i < TS_WORDS; i++)
        count += (size_t)__builtin_popcountll(grant.words[i]);
    return count;
}

void ts_end_turn(ts_session *session)
{
    if (session->kernel == KERNEL_HURT)
        session->kernel = KERNEL_PARKED;
}

ts_script *ts_script_begin(ts_session *session, ts_grant grant, bool in_kernel)
{
    ts_script *script = malloc(sizeof *script);
    if (script == NULL)
        abort();
    *script = (ts_script){.session = session, .grant = grant, .in_kernel = in_kernel};
    session->kernel = KERNEL_SOUND;
    return script;
}

ts_script *ts_child_begin(ts_session *session, ts_grant asked)
{
    ts_grant grant = ts_recall(session);
    for (int i = 0; i < TS_WORDS; i++)
        grant.words[i] &= asked.words[i];
    if (session->kernel != KERNEL_WARM)
        return ts_script_begin(session, grant, false);
#ifdef FAULT_WARM_KERNEL
    return ts_script_begin(session, session->checkpoint, true);
#else
    return ts_script_begin(session, grant, true);
#endif
}

static bool permits(ts_script *script, int tool)
{
    uint32_t code = hash(tools[tool]);
    size_t bucket = code % BUCKETS;
    uint8_t tag = (uint8_t)(code / BUCKETS);
    if (script->passed[bucket].used) {
#ifdef FAULT_SAME_TAG
        if (script->passed[bucket].tag == tag)
            return true;
#else
        if (script->passed[bucket].tag == tag && script->passed[bucket].tool == tool)
            return true;
#endif
    }
    if (!has(&script->grant, tool))
        return false;
    script->passed[bucket].used = true;
    script->passed[bucket].tag = tag;
    script->passed[bucket].tool = tool;
    return true;
}

/* The number under which the refusal is logged, or 0 if there is none. */
static incident check(ts_script *script, int tool)
{
    return permits(script, tool) ? 0 : ++script->session->incidents;
}

void ts_call(ts_script *script, ts_name name, const char *arguments)
{
    int tool = find(name);
    if (tool < 0 || check(script, tool) != 0)
        return;
    if (!run_tool(tools[tool].data, arguments) && script->in_kernel) {
        script->session->kernel = KERNEL_HURT;
        script->session->checkpoint = script->grant;
    }
}

void ts_script_end(ts_script *script)
{
    free(script);
}
