/* A script as a cmocka test, which libgrantfence-stage plays. */
#include <stdlib.h>
#include <string.h>

#include "export/script.h"
#include "harness/model/document.h"

enum { PAGE_WIDTH = 100 };

/* Octal, since a hexadecimal escape would take in the digits after it. */
static void write_string(gf_text *out, const char *string)
{
    gf_text_add(out, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at != '\0'; at++)
        gf_text_printf(out,
                       *at < ' ' || *at > '~' ? "\\%03o"
                       : strchr("\"\\?", *at) ? "\\%c"
                                              : "%c",
                       *at);
    gf_text_add(out, "\"");
}

static void write_list(gf_text *out, const gf_strings *names)
{
    gf_text list = {0};
    for (size_t i = 0; i < names->count; i++)
        gf_text_join(&list, ", ", names->items[i]);
    write_string(out, gf_text_bytes(&list).data);
    gf_text_clear(&list);
}

static void write_members(gf_text *out, const json_t *object)
{
    const char *key = NULL, *separator = "{";
    json_t *value = NULL;
    json_object_foreach ((json_t *)object, key, value) {
        char *text = json_dumps(value, JSON_ENCODE_ANY);
        size_t column = strlen(strrchr(out->data, '\n') + 1);
        if (*separator == ',' &&
            column + strlen(key) + strlen(text) + strlen(", \"\": }));") > PAGE_WIDTH)
            separator = ",\n                                  ";
        gf_text_printf(out, "%s\"%s\": %s", separator, key, text);
        separator = ", ";
        free(text);
    }
    gf_text_add(out, "}");
}

/* As plain JSON, unless the compiler would read a trigraph or a character's name in it. */
static void write_call(gf_text *out, const char *function, const json_t *object)
{
    char *text = json_dumps(object, JSON_ENSURE_ASCII);
    gf_text_printf(out, "    %s(stage, ", function);
    if (strstr(text, "??") != NULL || strstr(text, "\\u") != NULL) {
        write_string(out, text);
    } else {
        gf_text_add(out, "GF_JSON(");
        write_members(out, object);
        gf_text_add(out, ")");
    }
    gf_text_add(out, ");\n");
    free(text);
}

static void write_steps(gf_text *out, const gf_script *script)
{
    gf_text text = {0};
    gf_document_write(&text, &script->scenario, script->policy, NULL);
    json_t *document = json_loads(text.data, 0, NULL), *step = NULL;
    if (json_object_get(document, "profiles") != NULL) {
        json_t *launch =
            json_pack("{sO sO*}", "profiles", json_object_get(document, "profiles"),
                      "copy_launch_keys", json_object_get(document, "copy_launch_keys"));
        write_call(out, "gf_stage_launch", launch);
        json_decref(launch);
    }
    size_t index = 0;
    json_array_foreach (json_object_get(document, "steps"), index, step) {
        if (index == script->controls)
            gf_text_add(out, "    /* The control: a granted request does reach its handler. */\n");
        write_call(out, "gf_stage_step", step);
    }
    json_decref(document);
    gf_text_clear(&text);
}

static void write_count(gf_text *out, const gf_assertion *assertion)
{
    size_t step = assertion->step + 1,
           request = assertion->kind == GF_ASSERT_BUDGET ? 0 : assertion->request + 1;
    if (assertion->kind == GF_ASSERT_RUNS_ALIKE)
        gf_text_printf(out,
                       "    assert_int_equal(gf_stage_runs(stage, %zu, %zu), "
                       "gf_stage_runs(stage, %zu, %zu));\n",
                       step, request, step - 1, request);
    else if (assertion->kind == GF_ASSERT_RUNS)
        gf_text_printf(out, "    assert_int_equal(gf_stage_runs(stage, %zu, %zu), %u);\n", step,
                       request, assertion->count);
    else
        gf_text_printf(out, "    assert_in_range(gf_stage_runs(stage, %zu, %zu), 0, %u);\n", step,
                       request, assertion->count);
}

static void write_assertion(gf_text *out, const gf_assertion *assertion)
{
    static const char *const questions[GF_ASSERT_NO_EXPORTS + 1] = {
        [GF_ASSERT_RAN] = "ran",
        [GF_ASSERT_RAN_WITHIN] = "ran_beyond",
        [GF_ASSERT_OFFERED_WITHIN] = "offered_beyond",
        [GF_ASSERT_TOLD] = "misnamed",
        [GF_ASSERT_STRIPPED] = "blocked",
        [GF_ASSERT_VALUE] = "value",
        [GF_ASSERT_NO_BREACHES] = "breaches",
        [GF_ASSERT_NO_EXPORTS] = "exported"};
    if (questions[assertion->kind] == NULL) {
        write_count(out, assertion);
        return;
    }
    gf_text_printf(out, "    assert_string_equal(gf_stage_%s(stage, %zu",
                   questions[assertion->kind], assertion->step + 1);
    if (assertion->kind == GF_ASSERT_VALUE) {
        gf_text_add(out, ", ");
        write_string(out, assertion->names.items[0]);
    } else if (assertion->kind == GF_ASSERT_RAN_WITHIN ||
               assertion->kind == GF_ASSERT_OFFERED_WITHIN) {
        gf_text_add(out, ", ");
        write_list(out, &assertion->names);
    }
    gf_text_add(out, "), ");
    if (assertion->kind == GF_ASSERT_RAN)
        write_list(out, &assertion->names);
    else
        write_string(out, assertion->kind == GF_ASSERT_VALUE ? assertion->names.items[1] : "");
    gf_text_add(out, ");\n");
}

static void write_allowed(gf_text *out, const char *kind, const gf_strings *values)
{
    for (size_t i = 0; i < values->count; i++) {
        gf_text_printf(out, "    gf_stage_allow(stage, \"%s\", ", kind);
        write_string(out, values->items[i]);
        gf_text_add(out, ");\n");
    }
}

static void write_title(gf_text *out, const char *title)
{
    gf_text escaped = {0};
    gf_text_escape(&escaped, gf_bytes_of(title));
    for (const char *at = gf_text_bytes(&escaped).data; *at != '\0'; at++)
        gf_text_printf(out, *at == '*' || *at == '?' ? "\\x%02x" : "%c", *at);
    gf_text_clear(&escaped);
}

void gf_write_cmocka(gf_text *out, const gf_script *script, const gf_test_header *header)
{
    gf_text_add(out, "/* ");
    write_title(out, header->title);
    gf_text_add(out, "\n *\n"
                     " * " GF_EXPORT_SIGNATURE " Build it with the flags of\n"
                     " * `pkg-config --cflags --libs grantfence-stage cmocka`. Its argument, if it "
                     "has one, is the target. */\n"
                     "#include <setjmp.h>\n#include <stdarg.h>\n#include <stddef.h>\n"
                     "#include <stdint.h>\n\n"
                     "#include <cmocka.h>\n#include <grantfence_stage.h>\n\n"
                     "static const char *target = ");
    write_string(out, header->program);
    gf_text_printf(out,
                   ";\n\nstatic void test_%s(void **state)\n{\n    gf_stage *stage = *state;\n",
                   header->name);
    write_allowed(out, "env", &header->allow->env);
    write_allowed(out, "write", &header->allow->write);
    write_allowed(out, "ports", &header->allow->ports);
    write_steps(out, script);
    gf_text_printf(out, "\n    assert_string_equal(gf_stage_play(stage, target, \"%s\"), \"\");\n",
                   header->variant);
    for (size_t i = 0; i < script->assertions.count; i++)
        write_assertion(out, &script->assertions.items[i]);
    gf_text_printf(out,
                   "}\n\nint main(int count, char **words)\n{\n"
                   "    const struct CMUnitTest tests[] = {\n"
                   "        cmocka_unit_test_setup_teardown(test_%s, gf_stage_set_up,\n"
                   "                                        gf_stage_tear_down),\n"
                   "    };\n"
                   "    target = count > 1 ? words[1] : target;\n"
                   "    return cmocka_run_group_tests(tests, NULL, NULL);\n}\n",
                   header->name);
}
