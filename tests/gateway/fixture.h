/* One session of the gateway, with a handler that records, and a client for both transports. */
#ifndef GATEWAY_FIXTURE_H
#define GATEWAY_FIXTURE_H

#include "targets/gateway/src/gateway.h"
#include "tests/unit/unit.h"

#define TOKEN "secret"
#define REQUEST(fields) "{\"token\":\"" TOKEN "\",\"seq\":1," fields "}"

/* A list grant of the names in a string, parted by spaces. It lasts to the end of the block. */
#define LIST(names) list_of(&(list){0}, names)

typedef struct list {
    gw_grant grant;
    gw_text items[8];
} list;

typedef struct fixture {
    gw_host host;
    gw_session *session;
    gw_kernel *kernel;
    char folder[64];

    gw_text result; /* what the handler returns; it fails if this has no data */
    unsigned runs;
    gw_toolset ran;
    char arguments[256]; /* of the last run */
    char told_session[32];
    char logged[64]; /* the last subject */
    gw_buffer reply; /* all that the last exchange got back, and a NUL */
} fixture;

const gw_grant *list_of(list *storage, const char *names);

/* The kernel is open, and has begun no execution. */
fixture *fixture_new(const char *id, gw_transport transport);
void fixture_free(fixture *f);

/* cmocka set-ups that make a fixture the test's state, and their teardown. */
int on_socket(void **state);
int on_files(void **state);
int tear_down(void **state);
#define ON(where, test)                                                                            \
    {                                                                                              \
#test " (" #where ")", test, on_##where, tear_down, NULL                                   \
    }
#define ON_BOTH(test) ON(socket, test), ON(files, test)

/* The path of `name` in the fixture's folder. It lasts to the end of the block. */
#define PATH(f, name) path_in((char[128]){0}, f, name)
char *path_in(char *path, const fixture *f, const char *name);
void put_file(const char *path, gw_text content);

/* Sends one request, and does not step the server, unless the socket is full. */
void post(fixture *f, gw_text request);
/* Steps the server until it is idle, and returns what it replied. */
const char *collect(fixture *f);
const char *exchange(fixture *f, const char *request);
/* Asks for each tool in an execution of its own. Returns those whose handler ran. */
gw_toolset reachable(fixture *f, const gw_grant *grant);

#endif
