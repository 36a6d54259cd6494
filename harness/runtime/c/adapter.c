#include "harness/runtime/c/adapter.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* Every release's struct reaches at least this far. */
#define FIRST_RELEASE_SIZE (offsetof(gf_target, settings) + sizeof(void (*)(void)))

static size_t size_of(const void *symbol)
{
    Dl_info info;
    const ElfW(Sym) *entry = NULL;
    bool known = dladdr1(symbol, &info, (void **)&entry, RTLD_DL_SYMENT) != 0 && entry != NULL &&
                 strcmp(info.dli_sname, "gf_adapter") == 0 && entry->st_size > 0;
    return known ? entry->st_size : FIRST_RELEASE_SIZE;
}

gf_target gf_adapter_copy(const void *symbol)
{
    gf_target copy = {0};
    size_t size = size_of(symbol);
    /* AddressSanitizer may count a global's red zone in its size. That holds zeros, but memcpy()
     * would report reading it, and without `volatile` the compiler would call memcpy(). */
    const volatile char *bytes = symbol;
    for (size_t i = 0; i < size && i < sizeof copy; i++)
        ((char *)&copy)[i] = bytes[i];
    return copy;
}
