#include "scan/source/walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "scan/source/ignore.h"

/* Left out unless named on the command line, or let back in by `!pattern` under `exclude`. */
static const char *const usually_skipped[] = {
    ".*/",           "test/",          "tests/",         "test_*.py",       "*_test.py",
    "tests.py",      "conftest.py",    "test_*.c",       "*_test.c",        "grantfence_helpers/",
    "venv/",         "site-packages/", "dist-packages/", "__pypackages__/", "__pycache__/",
    "node_modules/", "vendor/",        "_vendor/",       "vendored/",       "third_party/",
    "third-party/",  "thirdparty/",    "_build/",        "dist/",
};

typedef struct walk {
    gf_source_files *files;
    gf_report *report;
    gf_ignores git, own;
    const char *top;   /* the real path that was named */
    const char *shown; /* what stands for it in findings */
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

static bool language_of(const char *path, gf_source_language *language)
{
    const char *dot = strrchr(path, '.');
    *language = dot && gf_is_one_of(dot, ".c .h") ? GF_SOURCE_C : GF_SOURCE_PYTHON;
    return dot && gf_is_one_of(dot, ".c .h .py .pyw");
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
                             language});
}

static bool is_skipped(const walk *state, const char *path)
{
    return gf_ignores_match(&state->own, path) || gf_ignores_match(&state->git, path);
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
    } else if (language_of(path, &language) && !is_skipped(state, path) &&
               stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        char *real = realpath(path, NULL);
        /* A link to a file within the tree would only repeat that file's findings. */
        if (real != NULL && (strcmp(real, path) == 0 || gf_path_below(real, state->top) == real))
            add_file(state, path, language);
        free(real);
    }
}

static void walk_folder(walk *state, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(*folder ? folder : "/", &entries, NULL, alphasort);
    if (count < 0)
        complain(&state->report->errors, folder, strerror(errno));
    size_t outer = state->git.count;
    gf_ignores_load(&state->git, folder, ".gitignore");
    for (int i = 0; i < count; i++) {
        char *path = gf_format("%s/%s", folder, entries[i]->d_name);
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            walk_entry(state, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
    gf_ignores_cut(&state->git, outer);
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

static void walk_top(walk *state, const char *named, const gf_scan_options *options)
{
    gf_source_language language;
    if (gf_path_is_folder(named)) {
        for (size_t i = 0; i < GF_COUNT(usually_skipped); i++)
            gf_ignores_add(&state->own, state->top, usually_skipped[i]);
        for (size_t i = 0; i < options->exclude.count; i++)
            gf_ignores_add(&state->own, state->top, options->exclude.items[i]);
        load_outer_ignores(&state->git, state->top);
        walk_folder(state, state->top);
        gf_ignores_cut(&state->own, 0);
        gf_ignores_cut(&state->git, 0);
    } else if (language_of(named, &language) || is_python_script(named)) {
        add_file(state, state->top, language);
    } else {
        complain(&state->report->warnings, named, "skipped: it is neither Python nor C");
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
    for (size_t i = 0; i < paths->count; i++) {
        char *real = realpath(paths->items[i], NULL);
        if (real == NULL) {
            complain(&report->errors, paths->items[i], strerror(errno));
            continue;
        }
        char *shown = shown_name(paths->items[i], real, root, paths->count);
        walk state = {files, report, .top = strcmp(real, "/") == 0 ? "" : real, .shown = shown};
        walk_top(&state, paths->items[i], options);
        free(shown);
        free(real);
    }
    free(root);
    drop_repeats(files);
}
