#include "offer.h"

#include <string.h>

static bool add(gw_buffer *text, const char *string)
{
    return gw_buffer_add(text, string, strlen(string));
}

static char *finish(gw_buffer *text, bool whole)
{
    if (!whole || !gw_buffer_add(text, "", 1))
        gw_buffer_free(text);
    return text->data;
}

char *gw_offer_stubs(gw_toolset allowed)
{
    gw_buffer text = {0};
    bool whole = add(&text, "from sandbox import call\n");
    for (const gw_tool *tool = gw_tools; whole && tool < gw_tools + GW_TOOL_COUNT; tool++)
        if (allowed & tool->bit)
            whole = add(&text, "\ndef ") && add(&text, tool->name) &&
                    add(&text, "(**args):\n    return call(\"") && add(&text, tool->name) &&
                    add(&text, "\", args)\n");
    return finish(&text, whole);
}

char *gw_offer_hint(gw_toolset allowed)
{
    gw_buffer text = {0};
    bool whole = add(&text, allowed != 0 ? "Available tools:" : "Available tools: none");
    for (const gw_tool *tool = gw_tools; whole && tool < gw_tools + GW_TOOL_COUNT; tool++)
        if (allowed & tool->bit)
            whole = add(&text, " ") && add(&text, tool->name);
    return finish(&text, whole);
}
