#include "cc/clang.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program.h"

void gf_words_add(gf_strings *command, const char *words)
{
    while (*(words += strspn(words, " ")) != '\0') {
        size_t length = strcspn(words, " ");
        GF_PUSH(command, gf_format("%.*s", (int)length, words));
        words += length;
    }
}

void gf_words_copy(gf_strings *command, const gf_strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        GF_PUSH(command, gf_strdup(words->items[i]));
}

bool gf_words_run(gf_strings *command, gf_text *output, gf_error *error)
{
    GF_PUSH(command, NULL);
    bool ok = gf_program_run(command->items, gf_bytes_of(""), output, error);
    gf_strings_clear(command);
    return ok;
}

/* The hosts hold the sanitizer runtimes of the clang that built them, so that one is preferred. */
gf_strings gf_clang_command(void)
{
    gf_strings command = {0};
    const char *chosen = getenv("GRANTFENCE_CLANG");
    if (chosen == NULL || chosen[0] == '\0')
        chosen = access(GF_CLANG, X_OK) == 0 ? GF_CLANG : "clang";
    GF_PUSH(&command, gf_strdup(chosen));
    /* The user's flags go to both steps, and each step ignores the other's. */
    gf_words_add(&command, "-Qunused-arguments");
    return command;
}

void gf_clang_add_language(gf_strings *command, gf_unit_language language)
{
    gf_words_add(command, language == GF_UNIT_CXX        ? "-x c++"
                          : language == GF_UNIT_ASSEMBLY ? "-x assembler-with-cpp"
                                                         : "-x c");
}

bool gf_clang_takes(const char *flag, gf_unit_language language)
{
    gf_strings command = gf_clang_command();
    gf_text output = {0};
    gf_error ignored;
    GF_PUSH(&command, gf_strdup(flag));
    gf_clang_add_language(&command, language);
    gf_words_add(&command, "-E /dev/null");
    bool ok = gf_words_run(&command, &output, &ignored);
    gf_text_clear(&output);
    return ok;
}

bool gf_objects_define(const gf_strings *objects, json_t *symbols, gf_error *error)
{
    gf_strings nm = {0};
    gf_text lines = {0};
    gf_words_add(&nm, "nm --portability --defined-only --");
    gf_words_copy(&nm, objects);
    bool ok = gf_words_run(&nm, &lines, error);
    for (char *rest = lines.data, *line; ok && (line = strsep(&rest, "\n")) != NULL;) {
        /* "NAME LETTER ...", or a file's path. An n names a group of C++'s inline functions. */
        const char *name = strchr(line, '/') ? NULL : strsep(&line, " ");
        if (name != NULL && line != NULL &&
            (isupper((unsigned char)*line) || *line == 'u' || *line == 'n'))
            json_object_set_new(symbols, name, json_integer(*line));
    }
    gf_text_clear(&lines);
    return ok;
}
