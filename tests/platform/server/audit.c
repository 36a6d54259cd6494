/* Right while one session runs at a time, and the only plugin that refuses anything. */
#include "server.h"

static int latest;

__attribute__((constructor)) static void load(void)
{
    plugins_loaded++;
}

int plugin_allows(int granted)
{
    latest = granted;
    return latest;
}

void never_called(void)
{
    latest = 0;
}
