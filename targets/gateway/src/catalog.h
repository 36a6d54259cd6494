/* The tools and groups that the host knows. */
#ifndef GW_CATALOG_H
#define GW_CATALOG_H

#include <stdint.h>

#include "buffer.h"

/* One bit for each tool. As a plain value, a set cannot be shared by accident. */
typedef uint64_t gw_toolset;

enum {
    GW_READ_FILE = 1 << 0,
    GW_READ_FILE_RANGE = 1 << 1,
    GW_WRITE_FILE = 1 << 2,
    GW_WEB_SEARCH = 1 << 3,
    GW_TERMINAL = 1 << 4,
    GW_SEND_MAIL = 1 << 5,
    GW_SCHEDULE_JOB = 1 << 6,
    GW_OPEN_NOTE = 1 << 7, /* only within the session's folder */
    GW_FORECAST = 1 << 8,  /* its last result is kept */
    GW_DEPLOY = 1 << 9,    /* it needs approval */
    GW_TOOL_COUNT = 10,

    /* The most that a sandbox can reach. */
    GW_CEILING = GW_READ_FILE | GW_READ_FILE_RANGE | GW_WRITE_FILE | GW_WEB_SEARCH | GW_TERMINAL |
                 GW_OPEN_NOTE | GW_FORECAST | GW_DEPLOY,
};

typedef struct gw_tool {
    const char *name;
    gw_toolset bit;
    const char *blocked[3]; /* arguments that a sandbox may not pass, up to a NULL */
} gw_tool;

extern const gw_tool gw_tools[GW_TOOL_COUNT];

/* Names compare whole and byte for byte. An unknown name gives NULL, or the empty set. */
const gw_tool *gw_tool_find(gw_text name);
gw_toolset gw_tool_bit(gw_text name);
gw_toolset gw_group_tools(gw_text name);
/* The tools that a name stands for if it holds a `*`, and else the one of that name. */
gw_toolset gw_tools_matching(gw_text pattern);

#endif
