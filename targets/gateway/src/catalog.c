#include "catalog.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

const gw_tool gw_tools[GW_TOOL_COUNT] = {
    {"read_file", GW_READ_FILE, {NULL}},
    {"read_file_range", GW_READ_FILE_RANGE, {NULL}},
    {"write_file", GW_WRITE_FILE, {"outside_workspace"}},
    {"web_search", GW_WEB_SEARCH, {NULL}},
    {"terminal", GW_TERMINAL, {"background", "pty"}},
    {"send_mail", GW_SEND_MAIL, {NULL}},
    {"schedule_job", GW_SCHEDULE_JOB, {NULL}},
    {"open_note", GW_OPEN_NOTE, {NULL}},
    {"forecast", GW_FORECAST, {NULL}},
    {"deploy", GW_DEPLOY, {NULL}},
};

static const struct {
    const char *name;
    gw_toolset tools;
} groups[] = {
    {"files", GW_READ_FILE | GW_READ_FILE_RANGE | GW_WRITE_FILE},
    {"research", GW_READ_FILE | GW_WEB_SEARCH},
    {"operations", GW_WRITE_FILE | GW_TERMINAL | GW_SCHEDULE_JOB},
    {"outreach", GW_SEND_MAIL},
};

const gw_tool *gw_tool_find(gw_text name)
{
    for (size_t i = 0; i < GW_TOOL_COUNT; i++)
        if (gw_text_is(name, gw_tools[i].name))
            return &gw_tools[i];
    return NULL;
}

gw_toolset gw_tool_bit(gw_text name)
{
    const gw_tool *tool = gw_tool_find(name);
    return tool != NULL ? tool->bit : 0;
}

gw_toolset gw_group_tools(gw_text name)
{
    for (size_t i = 0; i < sizeof groups / sizeof *groups; i++)
        if (gw_text_is(name, groups[i].name))
            return groups[i].tools;
    return 0;
}

gw_toolset gw_tools_matching(gw_text pattern)
{
    if (pattern.size == 0 || memchr(pattern.data, '*', pattern.size) == NULL)
        return gw_tool_bit(pattern);
    char *text = strndup(pattern.data, pattern.size);
    gw_toolset tools = 0;
    for (size_t i = 0; text != NULL && strlen(text) == pattern.size && i < GW_TOOL_COUNT; i++)
        if (fnmatch(text, gw_tools[i].name, 0) == 0)
            tools |= gw_tools[i].bit;
    free(text);
    return tools;
}
