#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

bool gf_file_read(const char *path, size_t limit, gf_text *text, gf_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return gf_fail(error, "%s: %s", path, strerror(errno));

    char block[16384];
    ssize_t got = 0;
    size_t total = 0;
    gf_text_append(text, "", 0);
    while (total <= limit && (got = read(fd, block, sizeof block)) > 0) {
        gf_text_append(text, block, (size_t)got);
        total += (size_t)got;
    }
    int cause = errno;
    close(fd);
    if (got < 0)
        return gf_fail(error, "%s: %s", path, strerror(cause));
    return total <= limit || gf_fail(error, "%s: larger than the limit of %zu bytes", path, limit);
}

bool gf_file_send(int fd, gf_bytes bytes)
{
    for (size_t sent = 0; sent < bytes.size;) {
        ssize_t done = write(fd, bytes.data + sent, bytes.size - sent);
        if (done < 0 && errno != EINTR)
            return false;
        sent += done > 0 ? (size_t)done : 0;
    }
    return true;
}

static bool write_draft(const char *draft, gf_bytes contents)
{
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    bool written = gf_file_send(fd, contents);
    return close(fd) == 0 && written;
}

/* Some file systems have only one of the two ways. */
static bool rename_unless_there(const char *draft, const char *path, bool *made)
{
    *made = renameat2(AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0;
    if (!*made && errno != EEXIST)
        *made = link(draft, path) == 0;
    return *made || errno == EEXIST;
}

/* Without `made` it replaces what is there. */
static bool publish(const char *path, gf_bytes contents, bool *made, gf_error *error)
{
    const char *slash = strrchr(path, '/');
    int length = slash ? (int)(slash - path) + 1 : 0;
    char *folder = gf_format("%.*s.", length, path);
    /* Containers that share a folder may share a process number too. */
    char *draft = gf_format("%s%d-%.0f.tmp", folder, (int)gettid(), gf_clock_now() * 1e9);
    bool ok = gf_folder_make(folder, error);
    if (ok && !(write_draft(draft, contents) &&
                (made ? rename_unless_there(draft, path, made) : rename(draft, path) == 0)))
        ok = gf_fail(error, "cannot write %s: %s", path, strerror(errno));
    if (!ok || made != NULL)
        unlink(draft);
    free(draft);
    free(folder);
    return ok;
}

bool gf_file_write(const char *path, gf_bytes contents, gf_error *error)
{
    return publish(path, contents, NULL, error);
}

bool gf_file_create(const char *path, gf_bytes contents, bool *made, gf_error *error)
{
    *made = false;
    return publish(path, contents, made, error);
}

bool gf_path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *gf_path_below(const char *path, const char *root)
{
    size_t length = root ? strlen(root) : 0;
    bool below = length > 0 && strncmp(path, root, length) == 0 && path[length] == '/';
    return below ? path + length + 1 : path;
}

bool gf_folder_make(const char *path, gf_error *error)
{
    if (gf_path_is_folder(path))
        return true;
    char *partial = gf_format("%s/", path);
    bool ok = true;
    for (char *slash = strchr(partial + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int cause = mkdir(partial, 0777) == 0 ? 0 : errno;
        if (cause != 0 && !gf_path_is_folder(partial))
            ok = gf_fail(error, "cannot make the folder %s: %s", partial, strerror(cause));
        *slash = '/';
    }
    free(partial);
    return ok;
}

bool gf_folder_list(const char *path, gf_strings *files, gf_error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        return gf_fail(error, "%s: %s", path, strerror(errno));

    bool ok = true;
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; i++) {
        char *child = gf_format("%s%s%s", path, slash, entries[i]->d_name);
        bool shown = ok && entries[i]->d_name[0] != '.';
        if (shown && !gf_path_is_folder(child))
            GF_PUSH(files, gf_strdup(child));
        else if (shown && entries[i]->d_type != DT_LNK)
            ok = gf_folder_list(child, files, error);
        free(child);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static void remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno != EISDIR)
        return;
    fchmodat(parent, name, 0700, 0);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (folder == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_at(fd, entry->d_name);
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void gf_folder_remove(const char *path)
{
    remove_at(AT_FDCWD, path);
}
