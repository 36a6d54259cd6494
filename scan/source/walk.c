#include "scan/source/walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/program.h"
#include "scan/source/ignore.h"
#include "scan/source/package.h"

/* Left out unless named on the command line, or let back in by `!pattern` under `exclude`. */
static const char *const usually_skipped[] = {
    ".*/",           "test/",          "tests/",         "test_*.py",       "*_test.py",
    "tests.py",      "conftest.py",    "test_*.c",       "*_test.c",        "grantfence_helpers/",
    "venv/",         "site-packages/", "dist-packages/", "__pypackages__/", "__pycache__/",
    "node_modules/", "vendor/",        "_vendor/",       "vendored/",       "third_party/",
    "third-party/",  "thirdparty/",    "_build/",        "dist/",           "__tests__/",
    "__mocks__/",    "*.test.*",       "*.spec.*",       "*.d.ts",          "*.min.js",
    "*.bundle.js",   "e2e/",           "*.e2e.*",        "*.e2e-*",
};

typedef struct walk {
    gf_source_files *files;
    gf_report *report;
    json_t *unread; /* how many files there are of each language that is not read */
    gf_ignores git, own;
    const char *top;   /* the real path that was named */
    const char *shown; /* what stands for it in findings */
    bool is_personal;  /* by the nearest package.json */
} walk;

static void complain(gf_strings *list, const char *path, const char *cause)
{
    char *message = gf_format("%s: %s", path, cause);
    gf_strings_add(list, message);
    free(message);
}

static bool holds(const char *folder, const char *name)
{
    char *path = gf_format("%s/%s", folder, name);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

static bool is_python_script(const char *path)
{
    char line[128] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (file == NULL)
        return false;
    bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    return read && strncmp(line, "#!", 2) == 0 && strstr(line, "python") != NULL;
}

static void add_file(walk *state, const char *path, gf_source_language language)
{
    const char *below = path + strlen(state->top);
    GF_PUSH(state->files,
            (gf_source_file){gf_strdup(path),
                             gf_format("%s%s", state->shown, below + (*state->shown == '\0')),
                             strlen(state->top), language,
                             state->is_personal && language >= GF_SOURCE_TYPESCRIPT});
}

static bool is_skipped(const walk *state, const char *path)
{
    return gf_ignores_match(&state->own, path) || gf_ignores_match(&state->git, path);
}

static void count_unread(walk *state, const char *path)
{
    const char *language = gf_language_unread(path);
    json_object_set_new(
        state->unread, language,
        json_integer(json_integer_value(json_object_get(state->unread, language)) + 1));
}

static void walk_folder(walk *state, const char *folder);

/* Links to folders are not followed, so a loop of them does no harm. */
static void walk_entry(walk *state, const char *path)
{
    struct stat status;
    gf_source_language language;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        char *as_folder = gf_format("%s/", path);
        if (!is_skipped(state, as_folder) && !holds(path, "pyvenv.cfg") &&
            !holds(path, "conda-meta") && !holds(path, "CMakeCache.txt"))
            walk_folder(state, path);
        free(as_folder);
    } else if (gf_language_of(path, &language) && !is_skipped(state, path) &&
               stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        char *real = realpath(path, NULL);
        /* A link to a file within the tree would only repeat that file's findings. */
        if (real != NULL && (strcmp(real, path) == 0 || gf_path_below(real, state->top) == real))
            add_file(state, path, language);
        free(real);
    } else if (gf_language_unread(path) != NULL && !is_skipped(state, path)) {
        count_unread(state, path);
    }
}

static void walk_folder(walk *state, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(*folder ? folder : "/", &entries, NULL, alphasort);
    if (count < 0)
        complain(&state->report->errors, folder, strerror(errno));
    size_t outer = state->git.count;
    bool was_personal = state->is_personal;
    gf_ignores_load(&state->git, folder, ".gitignore");
    gf_package_read(folder, &state->is_personal);
    for (int i = 0; i < count; i++) {
        char *path = gf_format("%s/%s", folder, entries[i]->d_name);
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            walk_entry(state, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    gf_ignores_cut(&state->git, outer);
    state->is_personal = was_personal;
}

/* Loads what the repository around `folder` ignores, from its top down. False if there is none. */
static bool load_outer_ignores(gf_ignores *ignores, const char *folder)
{
    if (holds(folder, ".git")) {
        gf_ignores_load(ignores, folder, ".git/info/exclude");
        return true;
    }
    const char *slash = strrchr(folder, '/');
    if (slash == NULL)
        return false;
    char *parent = gf_format("%.*s", (int)(slash - folder), folder);
    bool found = load_outer_ignores(ignores, parent);
    if (found)
        gf_ignores_load(ignores, parent, ".gitignore");
    free(parent);
    return found;
}

static bool lies_in_skipped_folder(const walk *state, const char *path)
{
    bool skipped = false;
    for (const char *slash = path + strlen(state->top);
         !skipped && (slash = strchr(slash + 1, '/')) != NULL;) {
        char *folder = gf_format("%.*s", (int)(slash - path + 1), path);
        skipped = is_skipped(state, folder);
        free(folder);
    }
    return skipped;
}

/* A file that git tracks is part of the project, whatever a .gitignore says. A repository's own
 * settings could name a monitor for git to run, so that is turned off. */
static void walk_tracked(walk *state)
{
    const char *argv[] = {"git",      "-C", state->top, "-c",        "core.fsmonitor=false",
                          "ls-files", "-z", "--cached", "--ignored", "--exclude-standard",
                          NULL};
    gf_text names = {0};
    gf_error error;
    bool listed = gf_program_run((char *const *)argv, gf_bytes_of(""), &names, &error);
    for (size_t at = 0; listed && at < names.size; at += strlen(names.data + at) + 1) {
        char *path = gf_format("%s/%s", state->top, names.data + at);
        if (!lies_in_skipped_folder(state, path))
            walk_entry(state, path);
        free(path);
    }
    gf_text_clear(&names);
}

static void walk_top(walk *state, const char *named, const gf_scan_options *options)
{
    gf_source_language language = GF_SOURCE_PYTHON;
    if (gf_path_is_folder(named)) {
        for (size_t i = 0; i < GF_COUNT(usually_skipped); i++)
            gf_ignores_add(&state->own, state->top, usually_skipped[i]);
        for (size_t i = 0; i < options->exclude.count; i++)
            gf_ignores_add(&state->own, state->top, options->exclude.items[i]);
        bool in_repository = load_outer_ignores(&state->git, state->top);
        walk_folder(state, state->top);
        gf_ignores_cut(&state->git, 0);
        if (in_repository)
            walk_tracked(state);
        gf_ignores_cut(&state->own, 0);
    } else if (gf_language_of(named, &language) || is_python_script(named)) {
        add_file(state, state->top, language);
    } else {
        complain(&state->report->warnings, named, "skipped: it is in no language that is read");
    }
}

static char *shown_name(const char *named, const char *real, const char *root, size_t path_count)
{
    if (root != NULL && (strcmp(real, root) == 0 || gf_path_below(real, root) != real))
        return gf_strdup(strcmp(real, root) == 0 ? "" : gf_path_below(real, root));
    if (root == NULL && path_count == 1)
        return gf_strdup(gf_path_is_folder(named) ? "" : basename(named));
    while (strncmp(named, "./", 2) == 0)
        named += 2;
    size_t size = strcmp(named, ".") == 0 ? 0 : strlen(named);
    while (size > 0 && named[size - 1] == '/')
        size--;
    return gf_format("%.*s", (int)size, named);
}

static int compare_files(const void *left, const void *right)
{
    return strcmp(((const gf_source_file *)left)->path, ((const gf_source_file *)right)->path);
}

static void drop_repeats(gf_source_files *files)
{
    size_t kept = 0;
    if (files->count > 0)
        qsort(files->items, files->count, sizeof *files->items, compare_files);
    for (size_t i = 0; i < files->count; i++) {
        if (kept == 0 || compare_files(&files->items[kept - 1], &files->items[i]) != 0) {
            files->items[kept++] = files->items[i];
        } else {
            free(files->items[i].path);
            free(files->items[i].shown);
        }
    }
    files->count = kept;
}

void gf_source_walk(const gf_strings *paths, const gf_scan_options *options, gf_source_files *files,
                    gf_report *report)
{
    char *root = options->root ? realpath(options->root, NULL) : NULL;
    json_t *unread = json_object(), *count = NULL;
    const char *language = NULL;
    for (size_t i = 0; i < paths->count; i++) {
        char *real = realpath(paths->items[i], NULL);
        if (real == NULL) {
            complain(&report->errors, paths->items[i], strerror(errno));
            continue;
        }
        char *shown = shown_name(paths->items[i], real, root, paths->count);
        walk state = {files, report, unread, .top = strcmp(real, "/") == 0 ? "" : real,
                      .shown = shown};
        walk_top(&state, paths->items[i], options);
        free(shown);
        free(real);
    }
    json_object_foreach (unread, language, count)
        GF_PUSH(&report->unchecked,
                gf_format("%s source (%lld %s)", language, json_integer_value(count),
                          json_integer_value(count) == 1 ? "file" : "files"));
    json_decref(unread);
    free(root);
    drop_repeats(files);
}
