#include "base/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/memory.h"

enum {
    PARENT_MAX = 32, /* a Unix socket's whole path must fit in 108 bytes */
    ROOM = 1 << 30,
};

/* Containers often mount a small /dev/shm from which nothing may be run. */
static bool is_roomy(const char *folder)
{
    struct statvfs status;
    return statvfs(folder, &status) == 0 && !(status.f_flag & ST_NOEXEC) &&
           (uint64_t)status.f_bavail * status.f_frsize >= ROOM;
}

static char *make_in(const char *parent, gf_error *error)
{
    static const char *const parts[] = {"home", "tmp", "work"};
    char *scratch = gf_format("%s/gf-XXXXXX", parent);
    bool made = mkdtemp(scratch) != NULL ||
                gf_fail(error, "cannot make a scratch folder in %s: %s (TMPDIR names another)",
                        parent, strerror(errno));
    bool ok = made;
    for (size_t i = 0; ok && i < GF_COUNT(parts); i++) {
        char *part = gf_format("%s/%s", scratch, parts[i]);
        ok = gf_folder_make(part, error);
        free(part);
    }
    if (ok)
        return scratch;
    if (made)
        gf_folder_remove(scratch);
    free(scratch);
    return NULL;
}

char *gf_scratch_make(gf_error *error)
{
    const char *parents[] = {is_roomy("/dev/shm") ? "/dev/shm" : NULL, getenv("TMPDIR"), "/tmp"};
    char *scratch = NULL;
    for (size_t i = 0; scratch == NULL && i < GF_COUNT(parents); i++)
        if (parents[i] != NULL && parents[i][0] == '/' && strlen(parents[i]) <= PARENT_MAX)
            scratch = make_in(parents[i], error);
    return scratch;
}
