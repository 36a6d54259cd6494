#include "cc/database.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "cc/flags.h"

enum { DATABASE_MAX = 1 << 30, RESPONSE_FILES_MAX = 64 };
#define BLANKS " \t\r\n"

/* Splits as a shell does, but expands nothing: the format has only quotes and backslashes. */
static bool split(const char *at, gf_strings *words, gf_error *error)
{
    char quote = '\0';
    while (*(at += strspn(at, BLANKS)) != '\0') {
        gf_text word = {0};
        gf_text_add(&word, "");
        for (; *at != '\0' && (quote != '\0' || strchr(BLANKS, *at) == NULL); at++) {
            if (*at == '\\' && at[1] != '\0' && quote != '\'' &&
                (quote == '\0' || strchr("\"\\$`", at[1]) != NULL))
                gf_text_append(&word, ++at, 1);
            else if (quote == '\0' && (*at == '"' || *at == '\''))
                quote = *at;
            else if (*at == quote)
                quote = '\0';
            else
                gf_text_append(&word, at, 1);
        }
        GF_PUSH(words, gf_text_take(&word));
    }
    return quote == '\0' || gf_fail(error, "a quote (%c) is never closed", quote);
}

/* Adds `word`, or for @FILE the words in that file. `files_left` ends a circle of them. */
static bool expand(const char *word, const char *folder, unsigned *files_left, gf_strings *words,
                   gf_error *error)
{
    if (word[0] != '@') {
        GF_PUSH(words, gf_strdup(word));
        return true;
    }
    if ((*files_left)-- == 0)
        return gf_fail(error, "%s: more than %d response files", word, RESPONSE_FILES_MAX);
    char *path = gf_path_join(folder, word + 1);
    gf_text text = {0};
    gf_strings inner = {0};
    bool ok =
        gf_file_read(path, DATABASE_MAX, &text, error) &&
        (split(gf_text_bytes(&text).data, &inner, error) || gf_fail_within(error, "%s", path));
    for (size_t i = 0; ok && i < inner.count; i++)
        ok = expand(inner.items[i], folder, files_left, words, error);
    gf_strings_clear(&inner);
    gf_text_clear(&text);
    free(path);
    return ok;
}

static bool read_words(const json_t *entry, gf_strings *words, gf_error *error)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *command = gf_json_get(entry, "command");
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        if (word == NULL)
            return gf_fail(error, "item %zu of \"arguments\" must be a string", i + 1);
        GF_PUSH(words, gf_strdup(word));
    }
    if (words->count == 0 && command != NULL && !split(command, words, error))
        return gf_fail_within(error, "\"command\"");
    return words->count > 0 ||
           gf_fail(error, "it needs a string \"command\", or a list \"arguments\"");
}

static char *path_from(const char *folder, const char *path)
{
    char *joined = gf_path_join(folder, path), *absolute = gf_path_absolute(joined);
    free(joined);
    return absolute;
}

static bool read_entry(const json_t *entry, const char *base, gf_units *units, gf_error *error)
{
    const char *directory = gf_json_get(entry, "directory"), *file = gf_json_get(entry, "file");
    if (!json_is_object(entry))
        return gf_fail(error, "it must be an object");
    if (directory == NULL || file == NULL || file[0] == '\0')
        return gf_fail(error, "it needs a string \"%s\"", directory ? "file" : "directory");

    gf_unit unit = {.folder = path_from(base, directory)};
    gf_strings given = {0}, words = {0};
    unsigned files_left = RESPONSE_FILES_MAX;
    bool ok = read_words(entry, &given, error);
    for (size_t i = 0; ok && i < given.count; i++)
        ok = expand(given.items[i], unit.folder, &files_left, &words, error);
    unit.source = path_from(unit.folder, file);
    unit.output = gf_strdup(gf_json_get(entry, "output"));
    if (ok && gf_flags_read(&words, &unit)) {
        gf_string_replace(&unit.output,
                          path_from(unit.folder, unit.output ? unit.output : basename(file)));
        GF_PUSH(units, unit);
    } else {
        gf_unit_clear(&unit);
    }
    gf_strings_clear(&given);
    gf_strings_clear(&words);
    return ok;
}

bool gf_database_read(const char *path, gf_units *units, gf_error *error)
{
    json_t *entries = gf_json_load(path, DATABASE_MAX, error);
    if (entries == NULL)
        return false;
    char *base = gf_path_folder(path);
    bool ok =
        json_is_array(entries) || gf_fail(error, "%s: it must be a list of compile commands", path);
    for (size_t i = 0; ok && i < json_array_size(entries); i++)
        ok = read_entry(json_array_get(entries, i), base, units, error) ||
             gf_fail_within(error, "%s: entry %zu", path, i + 1);
    free(base);
    json_decref(entries);
    return ok && (units->count > 0 ||
                  gf_fail(error,
                          "%s compiles nothing (Bear sees only what is built anew, so clean "
                          "the project first)",
                          path));
}
