/* Connects grantfence to this project's capability boundary.
 *
 *   grantfence cc -o boundary.gf grantfence_adapter.c
 *   grantfence check
 *
 * It works as it is, on a stand-in. Replace the stand-in with your gateway, following the numbers,
 * and add your gateway's sources and flags to the first command.
 * An adapter decides nothing: if it filters a name itself, that is what gets tested.
 * The manual is docs/c-adapter.md, installed in share/doc/grantfence. */
#include <stdlib.h>
#include <string.h>

#include "grantfence.h"

/* 1. Include your gateway's header in place of the stand-in. */
static const char *const stand_in_tools[] = {"read_file", "send_mail", "terminal"};

typedef struct stand_in {
    void (*handler)(const char *tool, const char *arguments);
    unsigned allowed;
} stand_in;

static unsigned stand_in_bit(const char *name, size_t size)
{
    for (unsigned i = 0; i < sizeof stand_in_tools / sizeof stand_in_tools[0]; i++)
        if (strlen(stand_in_tools[i]) == size && memcmp(stand_in_tools[i], name, size) == 0)
            return 1U << i;
    return 0;
}

static void stand_in_call(stand_in *box, const char *name, size_t size, const char *arguments)
{
    if (box->allowed & stand_in_bit(name, size))
        box->handler(name, arguments);
}

/* 2. Put a recorder in place of each tool's handler. */
static void recorder(const char *tool, const char *arguments)
{
    gf_record_call(tool, arguments, NULL);
}

/* 3. Call your gateway from the steps. A name may hold a NUL, so pass its size on. */
static void *open_session(const char *id)
{
    (void)id;
    stand_in *box = malloc(sizeof *box);
    *box = (stand_in){.handler = recorder};
    return box;
}

static void close_session(void *session)
{
    free(session);
}

/* Gives the session `grant->names`, which may be empty, unknown or repeated. */
static void resolve(void *session, const gf_grant *grant)
{
    stand_in *box = session;
    box->allowed = 0;
    for (size_t i = 0; i < grant->names.count; i++)
        box->allowed |= stand_in_bit(grant->names.items[i].data, grant->names.items[i].size);
}

/* Sends each request, and says when it was answered, with a result or a refusal. */
static void execute(void *session, gf_execution *execution)
{
    for (const gf_request *request; (request = gf_request_next(execution)) != NULL;) {
        stand_in_call(session, request->tool.data, request->tool.size, request->arguments);
        gf_record_reply(request);
    }
}

/* 4. Declare what your gateway should do: docs/policy.md. Under "session" an execution uses what
 * its session resolved; if your gateway is handed a list for each execution, add "list", and pass
 * it `execution->grant.names`. Remove the warning once the stand-in is gone.
 *
 * 5. The report lists what is still unchecked. Add the steps that your gateway has: offer, lookup,
 * delegate, settings. */
const gf_target gf_adapter = {
    .version = GF_ABI_VERSION,
    // clang-format off
    .policy = GF_JSON({
        "tools": ["read_file", "send_mail", "terminal"],
        "grants": {"execute": ["session"]},
        "warnings": ["none of your code ran: grantfence_adapter.c still tests its stand-in"]
    }),
    // clang-format on
    .open_session = open_session,
    .close_session = close_session,
    .resolve = resolve,
    .execute = execute,
};
