#include "harness/runtime/c/hooks.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>

#include "harness/runtime/annotations.h"

__attribute__((weak)) void __tsan_func_entry(const void *caller);
__attribute__((weak)) void __tsan_func_exit(void);

typedef struct range {
    uintptr_t start, end;
} range;

/* Global, because a hook takes no context. */
static struct {
    uintptr_t base, end;
    uintptr_t constants_end; /* code, constants and relocated constants come first */
} library;
static _Thread_local range stack;
static _Thread_local int pauses_forbidden;

static int find_library(struct dl_phdr_info *info, size_t size, void *symbol)
{
    uintptr_t end = 0, constants_end = 0;
    (void)size;
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        uintptr_t part_end = info->dlpi_addr + part->p_vaddr + part->p_memsz;
        bool loaded = part->p_type == PT_LOAD;
        if (loaded && part_end > end)
            end = part_end;
        if ((part->p_type == PT_GNU_RELRO || (loaded && !(part->p_flags & PF_W))) &&
            part_end > constants_end)
            constants_end = part_end;
    }
    if ((uintptr_t)symbol < info->dlpi_addr || (uintptr_t)symbol >= end || !info->dlpi_name[0])
        return 0;
    library.base = info->dlpi_addr;
    library.end = end;
    library.constants_end = constants_end;
    return 1;
}

void gf_hooks_bind(const void *symbol)
{
    dl_iterate_phdr(find_library, (void *)symbol);
}

uint64_t gf_hook_object(const volatile void *address)
{
    uintptr_t at = (uintptr_t)address;
    return at >= library.base && at < library.end ? at - library.base : at;
}

static void find_stack(void)
{
    pthread_attr_t attributes;
    void *start = NULL;
    size_t size = 1;
    gf_hide_accesses();
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &start, &size);
        pthread_attr_destroy(&attributes);
    }
    gf_show_accesses();
    stack = (range){(uintptr_t)start, (uintptr_t)start + size};
}

bool gf_hook_is_shared(const volatile void *address)
{
    uintptr_t at = (uintptr_t)address;
    if (stack.end == 0)
        find_stack();
    return at != 0 && (at < stack.start || at >= stack.end) &&
           (at < library.base || at >= library.constants_end);
}

gf_site gf_hook_point(const void *caller)
{
    if (!gf_preempt_active)
        return 0;
    /* One less, to be in the call and so on its line. */
    gf_site site = gf_site_get(gf_hook_object(caller) - 1, NULL, NULL, 0);
    if (pauses_forbidden == 0 && gf_point_reach(site)) {
        int cause = errno;
        gf_point_pause();
        errno = cause;
    }
    return site;
}

void gf_hook_access(gf_site site, const volatile void *address, size_t size, gf_access_kind kind)
{
    if (size > 0 && gf_hook_is_shared(address))
        gf_access_note((gf_access){gf_hook_object(address),
                                   size < GF_ACCESS_SIZE_MAX ? size : GF_ACCESS_SIZE_MAX, kind,
                                   .site = site},
                       NULL, NULL);
}

void gf_hook_forbid_pauses(int change)
{
    pauses_forbidden += change;
}

void gf_hook_enter(const void *caller)
{
    if (__tsan_func_entry != NULL)
        __tsan_func_entry(caller);
}

void gf_hook_leave(void)
{
    if (__tsan_func_exit != NULL)
        __tsan_func_exit();
}

void __sanitizer_cov_trace_pc(void)
{
    if (gf_preempt_active && gf_preempt_tracing() == GF_TRACE_VALUES) {
        gf_site site = gf_site_get(gf_hook_object(GF_CALLER) - 1, NULL, NULL, 0);
        gf_access_note((gf_access){.kind = GF_ACCESS_PASS, .site = site}, NULL, NULL);
    }
}
