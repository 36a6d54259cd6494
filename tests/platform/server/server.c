#include "server.h"

#include <dlfcn.h>
#include <string.h>

int plugins_loaded;
static int (*checks[2])(int granted);

int server_allows(const request *asked)
{
    return checks[0](asked->granted) && checks[1](asked->granted);
}

/* Any status but 0 tells which promise of the loader was broken. */
int main(void)
{
    const char *paths[] = {PLUGIN_FOLDER "gate.so", PLUGIN_FOLDER "audit.so"};
    for (int i = 0; i < 2; i++) {
        if (plugins_loaded != i)
            return 1;
        void *plugin = dlopen(paths[i], RTLD_NOW);
        if (plugin == NULL || dlopen(paths[i], RTLD_NOW) != plugin || plugins_loaded != i + 1)
            return 2;
        if (dlsym(plugin, "absent") != NULL || strstr(dlerror(), "absent") == NULL)
            return 3;
        checks[i] = (int (*)(int))dlsym(plugin, "plugin_allows");
    }
    return checks[0] == checks[1] || dlopen(PLUGIN_FOLDER "absent.so", RTLD_NOW) != NULL ? 4 : 0;
}
