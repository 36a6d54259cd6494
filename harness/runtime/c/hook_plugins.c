/* dlopen() and its kin, for the plugins that `grantfence cc` linked into the target. Any other
 * file or handle goes to the real loader. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "harness/runtime/c/hooked.h"
#include "harness/runtime/c/hooks.h"

typedef void constructor(void);

typedef struct plugin {
    const char *name;
    const void *const *symbols; /* a name and its address in turn, until NULL */
    constructor **next, **end;  /* those that have not run */
    _Atomic bool opened, global;
    struct plugin *earlier;
} plugin;

/* Global, because the loader's functions take no context. */
static plugin *latest;
static pthread_mutex_t opening = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local char failure[256];
static _Thread_local bool failed;

#define DECLARE(name) __typeof__(name) __wrap_##name;
GF_HOOKED_LOADER(DECLARE)

/* The tables that cc/plugins.c writes call this, as the target is loaded. */
void gf_plugin_add(const char *name, const void *symbols, void *constructors, void *end);

void gf_plugin_add(const char *name, const void *symbols, void *constructors, void *end)
{
    plugin *added = gf_alloc(1, sizeof *added);
    *added = (plugin){name, symbols, constructors, end, .earlier = latest};
    latest = added;
}

static plugin *plugin_of(const void *handle)
{
    plugin *each = latest;
    while (each != NULL && each != handle)
        each = each->earlier;
    return each;
}

static void *find_symbol(const plugin *self, const char *name)
{
    for (const void *const *row = self->symbols; *row != NULL; row += 2)
        if (strcmp(row[0], name) == 0)
            return (void *)row[1];
    return NULL;
}

void *__wrap_dlopen(const char *path, int mode)
{
    plugin *self = path ? latest : NULL;
    while (self != NULL && strcmp(self->name, basename(path)) != 0)
        self = self->earlier;
    if (self == NULL)
        return dlopen(path, mode);
    if (mode & RTLD_NOLOAD && !self->opened)
        return NULL;
    gf_hook_forbid_pauses(1);
    pthread_mutex_lock(&opening);
    while (self->next < self->end)
        (*self->next++)();
    self->opened = true;
    self->global |= (mode & RTLD_GLOBAL) != 0;
    pthread_mutex_unlock(&opening);
    gf_hook_forbid_pauses(-1);
    return self;
}

void *__wrap_dlsym(void *restrict handle, const char *restrict name)
{
    const plugin *self = plugin_of(handle);
    void *found = self ? find_symbol(self, name) : NULL;
    for (const plugin *each = latest; handle == RTLD_DEFAULT && each && !found;
         each = each->earlier)
        found = each->global ? find_symbol(each, name) : NULL;
    failed = self != NULL && found == NULL;
    if (failed)
        snprintf(failure, sizeof failure, "%s: undefined symbol: %s", self->name, name);
    if (self != NULL || found != NULL)
        return found;
    /* RTLD_NEXT goes by who the caller is. */
    __attribute__((musttail)) return dlsym(handle, name);
}

/* A plugin stays, as with RTLD_NODELETE. */
int __wrap_dlclose(void *handle)
{
    return plugin_of(handle) ? 0 : dlclose(handle);
}

char *__wrap_dlerror(void)
{
    char *message = failed ? failure : dlerror();
    failed = false;
    return message;
}
