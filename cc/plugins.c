#include "cc/plugins.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "cc/clang.h"

/* As with the dynamic linker, the program's copy of an inline function or its variable wins.
 * Names that start with two underscores are the compiler's, and __wrap_ functions. */
static bool is_own(const char *symbol, int letter, const json_t *program)
{
    return strncmp(symbol, "__odr_asan", strlen("__odr_asan")) == 0 ||
           (strncmp(symbol, "__", 2) != 0 && strncmp(symbol, "DW.", 3) != 0 &&
            (strchr("VWun", letter) == NULL || json_object_get(program, symbol) == NULL));
}

static bool rename_in(const gf_strings *objects, size_t number, const gf_text *renames,
                      gf_error *error)
{
    char *list = gf_format("%s.symbols", objects->items[0]);
    bool ok = gf_file_write(list, gf_text_bytes(renames), error);
    for (size_t i = 0; ok && i < objects->count; i++) {
        gf_strings command = {0};
        gf_words_add(&command, "objcopy");
        if (renames->size > 0)
            GF_PUSH(&command, gf_format("--redefine-syms=%s", list));
        /* The sanitizers' constructors have a priority, and so sections of other names. */
        GF_PUSH(&command, gf_format("--rename-section=.init_array=gf_plugin%zu", number));
        gf_words_add(&command, "--");
        GF_PUSH(&command, gf_strdup(objects->items[i]));
        ok = gf_words_run(&command, NULL, error);
    }
    free(list);
    return ok;
}

/* It calls gf_plugin_add() of harness/runtime/c/hook_plugins.c. */
static void write_table(gf_text *tables, const char *name, size_t number, const gf_text *rows)
{
    gf_text_printf(tables,
                   "__attribute__((weak, visibility(\"hidden\"))) extern char\n"
                   "    __start_gf_plugin%zu[], __stop_gf_plugin%zu[];\n"
                   "__attribute__((constructor(101))) static void add%zu(void) {\n"
                   "    static const void *const symbols[] = {%s 0};\n"
                   "    void gf_plugin_add(const char *, const void *, void *, void *);\n"
                   "    gf_plugin_add(\"",
                   number, number, number, gf_text_bytes(rows).data);
    for (const char *at = name; *at != '\0'; at++)
        gf_text_printf(tables, "\\%03o", (unsigned char)*at);
    gf_text_printf(tables, "\", symbols, __start_gf_plugin%zu, __stop_gf_plugin%zu);\n}\n", number,
                   number);
}

bool gf_plugin_separate(const char *name, size_t number, const gf_strings *objects,
                        const json_t *program, gf_text *tables, gf_error *error)
{
    json_t *symbols = json_object(), *value = NULL;
    gf_text renames = {0}, rows = {0};
    const char *symbol = NULL;
    bool ok = gf_objects_define(objects, symbols, error);
    json_object_foreach (symbols, symbol, value) {
        int letter = (int)json_integer_value(value);
        if (!is_own(symbol, letter, program))
            continue;
        size_t id = renames.size;
        gf_text_printf(&renames, "%s %s.plugin%zu\n", symbol, symbol, number);
        if (letter == 'n')
            continue;
        gf_text_printf(tables, "extern char s%zu_%zu[] __asm__(\"%s.plugin%zu\");\n", number, id,
                       symbol, number);
        gf_text_printf(&rows, "\"%s\", s%zu_%zu, ", symbol, number, id);
    }
    write_table(tables, name, number, &rows);
    ok = ok && rename_in(objects, number, &renames, error);
    gf_text_clear(&renames);
    gf_text_clear(&rows);
    json_decref(symbols);
    return ok || gf_fail_within(error, "cannot build the plugin %s", name);
}
