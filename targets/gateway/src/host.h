/* What all sessions share. Nothing in it changes after gw_host_start(), so it needs no lock. */
#ifndef GW_HOST_H
#define GW_HOST_H

#include "buffer.h"
#include "config.h"

typedef struct gw_call {
    const char *tool;
    const char *arguments; /* a JSON object */
    const char *session;
} gw_call;

typedef enum gw_answer { GW_REJECTED, GW_APPROVED_ONCE, GW_APPROVED_ALWAYS } gw_answer;

enum { GW_INHERITED_MAX = 256 };

/* Its functions are called from any session's thread. */
typedef struct gw_host {
    /* Runs a tool and adds its result, a JSON object, to `result`. False if the tool failed. */
    bool (*handle)(void *context, const gw_call *call, gw_buffer *result);
    void (*log)(void *context, const char *event, gw_text subject); /* may be NULL */
    /* Asks whether a call may run. Without it, a tool that needs approval never does. */
    gw_answer (*approve)(void *context, const gw_call *call);
    void *context;
    gw_config exported;                /* what the shell exported */
    char *inherited[GW_INHERITED_MAX]; /* the environment of child processes, up to a NULL */
} gw_host;

/* Call it first: later on, a key that a launcher copied from one profile into the environment
 * would pass for one that the shell exported to all. */
bool gw_host_start(gw_host *host);
void gw_host_stop(gw_host *host);
void gw_host_log(const gw_host *host, const char *event, gw_text subject);

#endif
