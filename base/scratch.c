#include "base/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

enum {
    PARENT_MAX = 32, /* a Unix socket's whole path must fit in 108 bytes */
    ROOM = 1 << 30,
    LINK_MAX_BYTES = 256,
};

/* Containers often mount a small /dev/shm from which nothing may be run. */
static bool is_roomy(const char *folder)
{
    struct statvfs status;
    return statvfs(folder, &status) == 0 && !(status.f_flag & ST_NOEXEC) &&
           (uint64_t)status.f_bavail * status.f_frsize >= ROOM;
}

/* A link in each folder says whose it is: a process id means something only on its host, in its
 * namespace. */
#define OWNER "/owner"

static char *namespace_name(void)
{
    char host[HOST_NAME_MAX + 1] = "", name[LINK_MAX_BYTES / 2] = "";
    bool known = gethostname(host, sizeof host - 1) == 0 &&
                 readlink("/proc/self/ns/pid", name, sizeof name - 1) > 0;
    return known ? gf_format("%s %s", host, name) : NULL;
}

static void mark_as_own(const char *scratch, const char *space)
{
    char *link = gf_format("%s" OWNER, scratch), *owner = gf_format("%s%d", space, getpid());
    (void)!symlink(owner, link); /* without it, the folder is only never swept */
    free(owner);
    free(link);
}

static bool is_abandoned(const char *scratch, const char *space)
{
    char *link = gf_format("%s" OWNER, scratch), owner[LINK_MAX_BYTES] = "";
    struct stat status;
    bool ours = lstat(scratch, &status) == 0 && S_ISDIR(status.st_mode) &&
                status.st_uid == geteuid() && readlink(link, owner, sizeof owner - 1) > 0 &&
                strncmp(owner, space, strlen(space)) == 0;
    free(link);
    pid_t pid = ours ? (pid_t)strtol(owner + strlen(space), NULL, 10) : 0;
    return pid > 0 && kill(pid, 0) != 0 && errno == ESRCH;
}

/* Removes what was left by runs that were killed. */
static void sweep(const char *parent, const char *space)
{
    DIR *folder = opendir(parent);
    for (const struct dirent *entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
        if (fnmatch("gf-??????", entry->d_name, 0) != 0)
            continue;
        char *scratch = gf_format("%s/%s", parent, entry->d_name);
        if (is_abandoned(scratch, space))
            gf_folder_remove(scratch);
        free(scratch);
    }
    if (folder != NULL)
        closedir(folder);
}

static char *make_in(const char *parent, gf_error *error)
{
    static const char *const parts[] = {"home", "tmp", "work"};
    char *scratch = gf_format("%s/gf-XXXXXX", parent);
    bool made = mkdtemp(scratch) != NULL ||
                gf_fail(error, "cannot make a scratch folder in %s: %s (TMPDIR names another)",
                        parent, strerror(errno));
    bool ok = made;
    char *space = made ? namespace_name() : NULL;
    if (space != NULL) {
        mark_as_own(scratch, space);
        sweep(parent, space);
    }
    free(space);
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
