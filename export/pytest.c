/* A script as a pytest file, which grantfence_stage.py plays. */
#include <stdlib.h>
#include <string.h>

#include "export/script.h"
#include "harness/model/field.h"
#include "harness/model/repeat.h"
#include "harness/model/words.h"

enum { PAGE_WIDTH = 100 };

static bool is_ascii(gf_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if (bytes.data[i] & 0x80)
            return false;
    return true;
}

/* The inside of a literal, in printable ASCII. */
static void write_escaped(gf_text *out, gf_bytes bytes, char quote)
{
    gf_text escaped = {0};
    gf_text_escape(&escaped, bytes);
    for (size_t i = 0; i < escaped.size; i++)
        gf_text_printf(out, escaped.data[i] == quote ? "\\%c" : "%c", escaped.data[i]);
    gf_text_clear(&escaped);
}

static void write_literal(gf_text *out, const char *prefix, gf_bytes bytes)
{
    char quote = gf_bytes_contain(bytes, "\"") && !gf_bytes_contain(bytes, "'") ? '\'' : '"';
    gf_text_printf(out, "%s%c", prefix, quote);
    write_escaped(out, bytes, quote);
    gf_text_printf(out, "%c", quote);
}

static void write_text(gf_text *out, gf_bytes bytes)
{
    write_literal(out, is_ascii(bytes) ? "" : "b", bytes);
    gf_text_add(out, is_ascii(bytes) ? "" : ".decode(errors=\"surrogateescape\")");
}

static void write_string(gf_text *out, const char *string)
{
    write_text(out, gf_bytes_of(string));
}

/* `brackets` is an opening and a closing one. */
static void write_strings(gf_text *out, const gf_strings *strings, const char *brackets)
{
    if (strings->count == 0 && *brackets == '{') {
        gf_text_add(out, "set()");
        return;
    }
    gf_text_append(out, brackets, 1);
    for (size_t i = 0; i < strings->count; i++) {
        gf_text_add(out, i > 0 ? ", " : "");
        write_string(out, strings->items[i]);
    }
    gf_text_add(out, brackets + 1);
}

static void write_tuple(gf_text *out, gf_names names)
{
    gf_text_add(out, ", (");
    for (size_t i = 0; i < names.count; i++) {
        gf_text_add(out, i > 0 ? ", " : "");
        write_text(out, names.items[i]);
    }
    gf_text_add(out, names.count == 1 ? ",)" : ")");
}

/* The arguments of a call, each of which is built in the last text. */
typedef GF_ARRAY(gf_text) arguments;

static gf_text *next(arguments *all)
{
    GF_PUSH(all, (gf_text){0});
    return &all->items[all->count - 1];
}

/* On one line if they fit, and else one to a line. Clears `all`. */
static void write_call(gf_text *out, const char *indent, const char *head, arguments *all,
                       const char *tail)
{
    size_t width = strlen(indent) + strlen(head) + strlen(tail);
    for (size_t i = 0; i < all->count; i++)
        width += all->items[i].size + 2;
    gf_text_printf(out, "%s%s(", indent, head);
    for (size_t i = 0; i < all->count; i++) {
        if (width > PAGE_WIDTH)
            gf_text_printf(out, "\n%s    %s,", indent, all->items[i].data);
        else
            gf_text_printf(out, "%s%s", i > 0 ? ", " : "", all->items[i].data);
        gf_text_clear(&all->items[i]);
    }
    gf_text_printf(out, "%s%s)%s\n", width > PAGE_WIDTH ? "\n" : "",
                   width > PAGE_WIDTH ? indent : "", tail);
    free(all->items);
}

static void write_grant(gf_text *out, const gf_grant *grant)
{
    gf_text_printf(out, "Grant(\"%s\"", gf_grant_words[grant->kind]);
    if (grant->kind == GF_GRANT_LIST || grant->kind == GF_GRANT_GROUPS)
        write_tuple(out, grant->names);
    if (grant->disabled.count > 0)
        write_tuple(out, grant->disabled);
    gf_text_add(out, ")");
}

static void write_request(gf_text *out, const gf_policy *policy, const gf_step_request *request)
{
    bool bare = !request->raw.data && !request->blocked && !request->token && !request->framing &&
                !request->inject && !gf_request_tries_guard(request) && !request->arguments.data;
    gf_text_add(out, bare ? "" : "Ask(");
    if (request->raw.data != NULL)
        write_literal(out, "raw=b", request->raw);
    else
        write_text(out, request->tool);
    gf_strings blocked = {0};
    for (unsigned i = 0; request->blocked >> i != 0; i++)
        if (request->blocked >> i & 1)
            gf_strings_add(&blocked,
                           policy->tools[gf_policy_tool(policy, request->tool)].blocked[i].name);
    if (blocked.count > 0) {
        gf_text_add(out, ", blocked=");
        write_strings(out, &blocked, "[]");
    }
    if (request->arguments.data != NULL)
        write_literal(out, ", arguments=b", request->arguments);
    if (request->token != GF_TOKEN_RIGHT)
        gf_text_printf(out, ", token=\"%s\"", gf_token_words[request->token]);
    if (request->framing != GF_FRAME_WHOLE)
        gf_text_printf(out, ", framing=\"%s\"", gf_framing_words[request->framing]);
    if (request->inject != GF_INJECT_NOTHING)
        gf_text_printf(out, ", inject=\"%s\"", gf_injection_words[request->inject]);
    if (request->escape != GF_ESCAPE_NONE) {
        gf_text_add(out, ", escape=(");
        write_string(
            out,
            policy->tools[gf_policy_tool(policy, request->tool)].scopes[request->scope].argument);
        gf_text_printf(out, ", \"%s\")", gf_escape_words[request->escape]);
    }
    if (request->pretence != GF_AS_ITSELF)
        gf_text_printf(out, ", sent_with=\"%s\"", gf_pretence_words[request->pretence]);
    if (request->answer != GF_ANSWER_ONCE)
        gf_text_printf(out, ", answer=\"%s\"", gf_answer_words[request->answer]);
    gf_text_add(out, bare ? "" : ")");
    gf_strings_clear(&blocked);
}

static void add_sending(arguments *all, const gf_policy *policy, const gf_step *step)
{
    write_string(next(all), policy->transports[step->transport].name);
    gf_text *requests = next(all);
    gf_text_add(requests, "[");
    for (size_t i = 0; i < step->request_count; i++) {
        gf_text_add(requests, i > 0 ? ", " : "");
        write_request(requests, policy, &step->requests[i]);
    }
    gf_text_add(requests, "]");
}

static void add_choice(arguments *all, const gf_policy *policy, const gf_step *step,
                       const gf_field *field)
{
    json_t *object = json_object();
    field->write(object, step, policy);
    gf_text *argument = next(all);
    gf_text_printf(argument, "%s=", field->keys[0].key);
    write_string(argument, gf_json_get(object, field->keys[0].key));
    json_decref(object);
}

static void write_pause(gf_text *out, const gf_pause *pause)
{
    const char *const parts[] = {pause->file, pause->function, pause->text};
    for (size_t i = 0; i < GF_COUNT(parts); i++) {
        gf_text_add(out, i == 0 ? "pause=Pause(" : ", ");
        write_string(out, parts[i]);
    }
    gf_text_printf(out, pause->hit > 1 ? ", hit=%u)" : ")", pause->hit);
}

static void write_repeat(gf_text *out, const gf_policy *policy, const gf_step *step)
{
    gf_fresh_pool pool = gf_repeat_pool(step, policy);
    gf_text_printf(out, "repeat=Repeat(%u, \"%s\"", step->repeat.times,
                   gf_fresh_words[step->repeat.fresh]);
    if (pool.count > 0)
        write_tuple(out, (gf_names){pool.tools, pool.count});
    gf_text_add(out, pool.invents ? ", invents=True)" : ")");
}

/* Steps count from 1, as the stage's own account of a failure does. A resume is none. */
static size_t number_of(const gf_script *script, size_t index)
{
    size_t number = 0;
    for (size_t i = 0; i <= index; i++)
        number += script->scenario.steps.items[i].type != &gf_step_resume;
    return number;
}

static void write_step(gf_text *out, const gf_script *script, size_t index)
{
    const gf_step *step = &script->scenario.steps.items[index];
    bool resumes = step->type == &gf_step_resume;
    arguments all = {0};
    if (resumes)
        gf_text_printf(next(&all), "step%zu", number_of(script, gf_script_origin(script, index)));
    else
        gf_text_printf(next(&all), "\"%c\"", 'A' + step->session);
    if (gf_step_has_grant(step))
        write_grant(next(&all), &step->grant);
    if (gf_step_sends(step))
        add_sending(&all, script->policy, step);
    GF_EACH_FIELD (field, step)
        if ((*field)->choice.count > 0)
            add_choice(&all, script->policy, step, *field);
        else if (gf_step_flag(step, *field))
            gf_text_printf(next(&all), *field == &gf_field_empty_token ? "token=\"\"" : "%s=True",
                           (*field)->keys[0].key);
    if (step->seconds > 0)
        gf_text_printf(next(&all), "seconds=%u", step->seconds);
    if (gf_step_reads_settings(step)) {
        gf_text_printf(next(&all), "profile=%u", step->profile);
        gf_text_printf(next(&all), "route=\"%s\"", gf_route_words[step->route]);
    }
    if (!resumes)
        gf_text_printf(next(&all), "thread=%u", step->thread + 1);
    if (step->repeat.times > 0)
        write_repeat(next(&all), script->policy, step);
    if (step->pause.hit > 0)
        write_pause(next(&all), &step->pause);

    bool named = !resumes && (step->pause.hit > 0 || gf_script_has_assertion(script, index));
    char *head = named ? gf_format("step%zu = stage.%s", number_of(script, index), step->type->name)
                       : gf_format("stage.%s", step->type->name);
    write_call(out, "        ", head, &all, "");
    free(head);
}

static void write_assertion(gf_text *out, const gf_script *script, const gf_assertion *assertion)
{
    size_t step = number_of(script, assertion->step), request = assertion->request + 1;
    gf_text_add(out, "        assert ");
    switch (assertion->kind) {
    case GF_ASSERT_RAN:
        gf_text_printf(out, "step%zu.ran == ", step);
        write_strings(out, &assertion->names, "[]");
        break;
    case GF_ASSERT_RAN_WITHIN:
    case GF_ASSERT_OFFERED_WITHIN:
        gf_text_printf(
            out, assertion->kind == GF_ASSERT_RAN_WITHIN ? "set(step%zu.ran)" : "step%zu.offered",
            step);
        gf_text_add(out, assertion->names.count > 0 ? " <= " : " == ");
        write_strings(out, &assertion->names, "{}");
        break;
    case GF_ASSERT_BUDGET:
        gf_text_printf(out, "len(step%zu.ran) <= %u", step, assertion->count);
        break;
    case GF_ASSERT_RUNS:
    case GF_ASSERT_RUNS_AT_MOST:
        gf_text_printf(out, "step%zu.runs(request=%zu) %s %u", step, request,
                       assertion->kind == GF_ASSERT_RUNS ? "==" : "<=", assertion->count);
        break;
    case GF_ASSERT_RUNS_ALIKE:
        gf_text_printf(out, "step%zu.runs(request=%zu) == step%zu.runs(request=%zu)", step, request,
                       step - 1, request);
        break;
    case GF_ASSERT_TOLD:
        gf_text_printf(out, "step%zu.told <= {\"%c\"}", step,
                       'A' + script->scenario.steps.items[assertion->step].session);
        break;
    case GF_ASSERT_STRIPPED:
        gf_text_printf(out, "step%zu.blocked == set()", step);
        break;
    case GF_ASSERT_VALUE:
        gf_text_printf(out, "step%zu.value(", step);
        write_string(out, assertion->names.items[0]);
        gf_text_add(out, ") == ");
        write_string(out, assertion->names.items[1]);
        break;
    case GF_ASSERT_NO_BREACHES:
        gf_text_printf(out, "step%zu.breaches == set()", step);
        break;
    case GF_ASSERT_NO_EXPORTS:
        gf_text_printf(out, "step%zu.exported == set()", step);
        break;
    }
    gf_text_add(out, "\n");
}

static void write_section(gf_text *out, const gf_policy *policy, const gf_section *section)
{
    gf_text_add(out, section->unreadable ? "None" : "{");
    for (size_t i = 0, written = 0; i < policy->key_count; i++) {
        if (section->values[i] == 0)
            continue;
        gf_text_add(out, written++ > 0 ? ", " : "");
        write_string(out, policy->keys[i].name);
        gf_text_add(out, ": ");
        write_string(out, policy->keys[i].values[section->values[i] - 1]);
    }
    gf_text_add(out, section->unreadable ? "" : "}");
}

static void write_launch(gf_text *out, const gf_script *script)
{
    const gf_scenario *scenario = &script->scenario;
    arguments all = {0};
    for (size_t i = 0; i < scenario->steps.count; i++)
        while (gf_step_reads_settings(&scenario->steps.items[i]) &&
               all.count <= scenario->steps.items[i].profile) {
            const gf_section *section = &scenario->profiles[all.count];
            write_section(next(&all), script->policy, section);
        }
    if (all.count == 0)
        return;
    if (scenario->copy_launch_keys)
        gf_text_add(next(&all), "copy_keys=True");
    write_call(out, "        ", "stage.launch", &all, "");
}

static void write_path(gf_text *out, const char *path)
{
    gf_text_add(out, "HERE / ");
    write_string(out, path);
}

static void write_stage(gf_text *out, const gf_script *script, const gf_test_header *header)
{
    arguments all = {0};
    write_path(next(&all), header->program);
    if (header->word != NULL)
        (header->word_is_path ? write_path : write_string)(next(&all), header->word);
    if (header->allow->env.count > 0) {
        gf_text *keep = next(&all);
        gf_text_add(keep, "keep=");
        write_strings(keep, &header->allow->env, "[]");
    }
    if (gf_scenario_pauses(&script->scenario))
        gf_text_add(next(&all), "pauses=True");
    write_call(out, "    ", "with Stage", &all, " as stage:");
}

static void write_body(gf_text *out, const gf_script *script)
{
    write_launch(out, script);
    for (size_t i = 0; i < script->scenario.steps.count; i++) {
        if (i == script->controls)
            gf_text_add(out,
                        "\n        # The control: a granted request does reach its handler.\n");
        write_step(out, script, i);
        size_t ended = gf_script_origin(script, i);
        for (size_t j = 0; j < script->assertions.count; j++)
            if (script->assertions.items[j].step == ended &&
                script->scenario.steps.items[i].pause.hit == 0)
                write_assertion(out, script, &script->assertions.items[j]);
    }
}

void gf_write_pytest(gf_text *out, const gf_script *script, const gf_test_header *header)
{
    gf_text body = {0};
    write_body(&body, script);
    const char *steps = gf_text_bytes(&body).data;
    gf_text_add(out, *header->title == '"' ? "\"\"\" " : "\"\"\"");
    write_escaped(out, gf_bytes_of(header->title), strstr(header->title, "\"\"") ? '"' : '\0');
    gf_text_printf(
        out,
        "\n\n" GF_EXPORT_SIGNATURE " It needs the folder grantfence_helpers beside it.\n\"\"\"\n\n"
        "import os\nimport subprocess\nimport sys\nimport traceback\nfrom pathlib import Path\n\n"
        "HERE = Path(__file__).resolve().parent\n\n\n"
        "def scenario():\n"
        "    sys.path.insert(0, str(HERE / \"grantfence_helpers\"))\n"
        "    from grantfence_stage import %s%s%s%sStage\n\n",
        strstr(steps, "Ask(") ? "Ask, " : "", strstr(steps, "Grant(") ? "Grant, " : "",
        strstr(steps, "Pause(") ? "Pause, " : "", strstr(steps, "Repeat(") ? "Repeat, " : "");
    write_stage(out, script, header);
    gf_text_printf(
        out,
        "%s\n\ndef test_%s():\n"
        "    # In a process of its own: these faults live in state that outlasts a test.\n"
        "    done = subprocess.run([sys.executable, \"-B\", __file__], capture_output=True)\n"
        "    assert done.returncode == 0, done.stderr.decode(errors=\"replace\")\n\n\n"
        "if __name__ == \"__main__\":\n"
        "    status = 0\n"
        "    try:\n        scenario()\n"
        "    except BaseException:\n        traceback.print_exc()\n        status = 1\n"
        "    sys.stdout.flush()\n"
        "    os._exit(status)  # The gateway's threads may never end.\n",
        steps, header->name);
    gf_text_clear(&body);
}
