/* grantfence corpus merge: the union of several corpora. It only ever adds files. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "cli/command.h"
#include "cli/output.h"
#include "reports/summary.h"

enum { MOST_BYTES = 64 * 1024 * 1024 };

static const struct {
    const char *folder, *noun;
} kinds[] = {{"crashes/", "reproducer"},
             {"unconfirmed/", "suspect"},
             {"queue/", "input"},
             {"unshrunk/", "unshrunk suspect"}};
enum { USUAL_KINDS = 3 };

typedef struct merge {
    const gf_options *options;
    const char *into;
    uint64_t added[GF_COUNT(kinds)], present, failed;
} merge;

/* The index into `kinds`, or -1. A named target's corpus lies one folder down. */
static int kind_of(const char *relative)
{
    const char *slash = strchr(relative, '/');
    for (int depth = 0; slash != NULL && depth < 2; depth++, relative = slash + 1)
        for (size_t i = 0; i < GF_COUNT(kinds); i++)
            if (strncmp(relative, kinds[i].folder, strlen(kinds[i].folder)) == 0)
                return (int)i;
    return -1;
}

/* Two runs that save one scenario differ in their notes. Anything else is compared as bytes. */
static char *identity_of(gf_bytes contents)
{
    gf_error ignored;
    json_t *document = gf_json_parse(contents, &ignored);
    json_object_del(document, "about");
    json_object_del(document, "grantfence");
    char *identity = document ? json_dumps(document, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    json_decref(document);
    if (identity != NULL)
        return identity;
    gf_text escaped = {0};
    gf_text_escape(&escaped, contents);
    return gf_text_take(&escaped);
}

static bool holds(const char *path, const char *identity)
{
    gf_text text = {0};
    gf_error ignored;
    char *own =
        gf_file_read(path, MOST_BYTES, &text, &ignored) ? identity_of(gf_text_bytes(&text)) : NULL;
    bool same = own != NULL && strcmp(own, identity) == 0;
    free(own);
    gf_text_clear(&text);
    return same;
}

/* `path` with `mark` before its extension. */
static char *other_name(const char *path, uint64_t mark)
{
    const char *dot = strrchr(basename(path), '.');
    int stem = (int)(dot ? (size_t)(dot - path) : strlen(path));
    return gf_format("%.*s-%08" PRIx32 "%s", stem, path, (uint32_t)mark, path + stem);
}

static bool place(merge *work, int kind, const char *wanted, gf_bytes contents, gf_error *error)
{
    char *identity = identity_of(contents), *path = gf_strdup(wanted);
    uint64_t mark = gf_hash(GF_HASH_START, identity, strlen(identity));
    bool ok = true, made = false;
    while (ok && !made && !holds(path, identity)) {
        ok = gf_file_create(path, contents, &made, error);
        if (ok && !made && !holds(path, identity)) {
            free(path);
            path = other_name(wanted, mark++);
        }
    }
    work->added[kind] += made;
    work->present += ok && !made;
    free(path);
    free(identity);
    return ok;
}

/* A file that cannot be copied is named, and the rest still are. */
static void take_file(merge *work, const char *file, const char *relative)
{
    gf_text contents = {0};
    gf_error error;
    char *wanted = gf_path_join(work->into, relative);
    if (!gf_file_read(file, MOST_BYTES, &contents, &error) ||
        !place(work, kind_of(relative), wanted, gf_text_bytes(&contents), &error)) {
        gf_output_complain(error.message);
        work->failed++;
    }
    free(wanted);
    gf_text_clear(&contents);
}

static bool take_corpus(merge *work, const char *folder, gf_error *error)
{
    gf_strings files = {0};
    size_t taken = 0;
    bool ok = (*folder != '\0' || gf_fail(error, "a folder's name is empty")) &&
              gf_folder_list(folder, &files, error);
    for (size_t i = 0; ok && i < files.count && !*work->options->interrupted; i++) {
        const char *relative = files.items[i] + strlen(folder);
        relative += *relative == '/';
        if (kind_of(relative) >= 0) {
            take_file(work, files.items[i], relative);
            taken++;
        }
    }
    if (ok && *work->options->interrupted)
        ok = gf_fail(error, "interrupted; run it again to merge the rest");
    if (ok && taken == 0 && files.count > 0 && folder != work->options->corpus)
        ok = gf_fail(error, "%s is not a corpus: it has no crashes/, unconfirmed/ or queue/",
                     folder);
    gf_strings_clear(&files);
    return ok;
}

static void print_totals(const merge *work)
{
    gf_text line = {0};
    gf_text_sanitize(&line, work->into);
    for (size_t i = 0; i < GF_COUNT(kinds); i++) {
        if (i >= USUAL_KINDS && work->added[i] == 0)
            continue;
        gf_text_add(&line, i == 0 ? ": added " : ", ");
        gf_write_count(&line, work->added[i], kinds[i].noun);
    }
    printf("%s; %" PRIu64 " already there\n", line.data, work->present);
    gf_text_clear(&line);
}

static bool merge_corpora(const gf_options *options, gf_error *error)
{
    bool elsewhere = options->outputs.count > 0;
    merge work = {options, .into = elsewhere ? options->outputs.items[0] : options->corpus};
    if (options->outputs.count > 1)
        return gf_fail(error, "--output: corpus merge writes to one folder");
    if (!elsewhere && options->operands.count == 0)
        return gf_fail(error, "name the corpora to add: grantfence corpus merge DIR...");
    if (!gf_folder_make(work.into, error))
        return false;
    if (elsewhere && gf_path_is_folder(options->corpus) &&
        !take_corpus(&work, options->corpus, error))
        return false;
    for (size_t i = 0; i < options->operands.count; i++)
        if (!take_corpus(&work, options->operands.items[i], error))
            return false;
    print_totals(&work);
    return work.failed == 0 || gf_fail(error, "the merge lacks the files named above");
}

const gf_command gf_command_corpus_merge = {
    .name = "corpus merge",
    .operands = "[DIR...]",
    .most = GF_ANY_NUMBER,
    .summary = "add other corpora to the corpus",
    .details = "With --output DIR, that folder gets them and the corpus, which stays as it is.\n",
    .options = "corpus output config",
    .act = merge_corpora,
};
