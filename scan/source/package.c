#include "scan/source/package.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/text.h"
#include "scan/syntax/name.h"

enum { MAX_BYTES = 1 << 20 };

#define APP_HOSTS "electron react-native expo vscode @tauri-apps/api @capacitor/core"
#define SERVERS "express fastify hono koa @nestjs/core @hapi/hapi socket.io"

static bool needs_one_of(const json_t *package, const char *names)
{
    static const char *const sections[] = {"dependencies", "devDependencies", "engines"};
    const char *name = NULL;
    json_t *version = NULL;
    for (size_t i = 0; i < GF_COUNT(sections); i++)
        json_object_foreach (json_object_get(package, sections[i]), name, version)
            if (gf_is_one_of(name, names))
                return true;
    return false;
}

void gf_package_read(const char *folder, bool *is_personal)
{
    char *path = gf_format("%s/package.json", folder);
    struct stat status;
    gf_error ignored;
    json_t *package = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                          ? gf_json_load(path, MAX_BYTES, &ignored)
                          : NULL;
    free(path);
    if (package != NULL)
        *is_personal = needs_one_of(package, APP_HOSTS) && !needs_one_of(package, SERVERS);
    json_decref(package);
}
