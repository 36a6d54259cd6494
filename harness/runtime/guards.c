#include "harness/runtime/guards.h"

#include <stdlib.h>
#include <string.h>

#include "harness/runtime/annotations.h"

static gf_event like(const gf_event *cause, gf_event_kind kind, const char *name, const char *text)
{
    return (gf_event){kind,         cause->step, cause->request, cause->tool, GF_TOLD_NOTHING,
                      .name = name, .text = text};
}

static gf_event of_running_step(const gf_context *context)
{
    return (gf_event){.step = gf_context_step(context), .request = -1, .tool = -1};
}

static bool is_shared(const gf_policy *policy, int tool)
{
    return tool >= 0 && policy->tools[tool].shared;
}

/* The session whose mark it is, or GF_TOLD_NOTHING if anyone may have it. */
static int owner_of(const gf_context *context, gf_mark mark)
{
    if (mark.kind == GF_MARK_CREDENTIAL)
        return mark.current && mark.id < GF_SESSIONS_MAX ? (int)mark.id : GF_TOLD_EARLIER;
    if (!mark.current) /* which tool's it was is not known */
        return context->policy->shares ? GF_TOLD_NOTHING : GF_TOLD_EARLIER;
    const gf_request_facts *request = gf_requests_facts(context->requests, mark.id);
    return request == NULL || is_shared(context->policy, request->tool) ? GF_TOLD_NOTHING
                                                                        : (int)request->session;
}

/* What the place may hold. */
enum { OWN_REQUESTS = 1 << 0, SECRETS = 1 << 1, ANY_OWNER = 1 << 2 };

static void read_marks(const gf_context *context, const gf_event *cause, const char *text,
                       const char *place, unsigned excused)
{
    static const char *const names[] = {"arguments", "result", "credential"};
    const gf_policy *policy = context->policy;
    gf_marks marks = {0};
    uint64_t told = 0; /* a bit for each owner that has its event */
    gf_marks_find(text, context->serial, &marks);
    for (const gf_mark *mark = marks.items; mark < GF_END(&marks); mark++) {
        if (mark->kind == GF_MARK_SECRET) {
            gf_event event = like(
                cause, GF_EVENT_SECRET,
                mark->id < policy->secrets.count ? policy->secrets.items[mark->id] : "", place);
            if (!(excused & SECRETS))
                gf_buffer_add(context->buffer, &event);
            continue;
        }
        gf_event event = like(cause, GF_EVENT_MARK, names[mark->kind], place);
        event.told = owner_of(context, *mark);
        bool own = event.told == (int)context->steps[cause->step].session,
             data = mark->kind != GF_MARK_CREDENTIAL;
        uint64_t bit = UINT64_C(1) << (event.told - GF_TOLD_EARLIER);
        if (!policy->ownership || excused & ANY_OWNER || event.told == GF_TOLD_NOTHING ||
            told & bit || (data && (own ? excused & OWN_REQUESTS : is_shared(policy, cause->tool))))
            continue;
        told |= bit;
        gf_buffer_add(context->buffer, &event);
    }
    free(marks.items);
}

static void read_scopes(const gf_context *context, const gf_event *call, const char *arguments)
{
    const gf_tool *tool = &context->policy->tools[call->tool];
    gf_caller own = gf_requests_caller(context->requests, context->steps[call->step].session);
    json_t *object = json_loads(arguments, JSON_ALLOW_NUL, NULL);
    for (const gf_scope *scope = tool->scopes; scope < tool->scopes + tool->scope_count; scope++) {
        const json_t *value = json_object_get(object, scope->argument);
        const char *escapee = gf_scope_escapee(scope, own, value);
        gf_mark_scope words = gf_context_scope(context, call->step);
        gf_text general = {0};
        if (escapee != NULL)
            gf_marks_generalize(&words, escapee, &general);
        gf_event event = like(call, GF_EVENT_SCOPED, scope->argument,
                              escapee ? gf_text_bytes(&general).data : NULL);
        if (json_is_string(value) || json_is_string(json_array_get(value, 0)))
            gf_buffer_add(context->buffer, &event);
        gf_text_clear(&general);
    }
    json_decref(object);
}

void gf_guards_see_call(const gf_context *context, const gf_event *call, const char *arguments)
{
    if (arguments == NULL || call->late || (!call->marked && gf_context_step_is_uncertain(context)))
        return;
    if (call->tool >= 0 && context->policy->tools[call->tool].scope_count > 0)
        read_scopes(context, call, arguments);
    if (context->policy->ownership)
        read_marks(context, call, arguments, "a handler's call", OWN_REQUESTS | SECRETS);
}

static void note_look(const gf_context *context, const gf_event *cause, const char *place)
{
    gf_event event = like(cause, GF_EVENT_SECRET, "", place);
    if (context->policy->secrets.count > 0)
        gf_buffer_add(context->buffer, &event);
}

void gf_guards_see_reply(const gf_context *context, unsigned id, const char *text)
{
    const gf_request_facts *request = gf_requests_facts(context->requests, id);
    if (text == NULL || request == NULL || !gf_policy_reads_replies(context->policy))
        return;
    const gf_event cause = {
        .step = request->step, .request = request->index, .tool = request->tool};
    note_look(context, &cause, GF_IN_REPLY);
    read_marks(context, &cause, text, GF_IN_REPLY, 0);
}

void gf_record_given(const char *text)
{
    const gf_context *context = gf_context_current();
    if (context == NULL || text == NULL || !context->started ||
        gf_context_step_is_uncertain(context))
        return;
    gf_hide_accesses();
    gf_event cause = of_running_step(context);
    read_marks(context, &cause, text, "a handler's call", OWN_REQUESTS | SECRETS);
    gf_show_accesses();
}

void gf_record_child(const char *name, char *const *environment)
{
    const gf_context *context = gf_context_current();
    if (context == NULL || name == NULL || !context->started)
        return;
    gf_hide_accesses();
    const char *slash = strrchr(name, '/'), *program = slash ? slash + 1 : name;
    bool trusted = gf_strings_find(&context->policy->trusted_children, program) >= 0;
    gf_text all = {0};
    for (char *const *setting = environment; setting != NULL && *setting != NULL; setting++)
        gf_text_join(&all, "\n", *setting);
    char *place = gf_format("the child \"%s\"", program);
    gf_event cause = of_running_step(context);
    note_look(context, &cause, place);
    read_marks(context, &cause, gf_text_bytes(&all).data, place,
               OWN_REQUESTS | trusted * SECRETS |
                   gf_context_step_is_uncertain(context) * ANY_OWNER);
    free(place);
    gf_text_clear(&all);
    gf_show_accesses();
}

gf_answer gf_approver(const char *arguments)
{
    const gf_context *context = gf_context_current();
    if (context == NULL || !context->started)
        return GF_ANSWER_NO;
    gf_hide_accesses();
    gf_event asked = of_running_step(context);
    asked.kind = GF_EVENT_ASKED;
    gf_requests_locate(context->requests, arguments, &asked);
    const gf_request_facts *request =
        asked.late ? NULL : gf_requests_facts_at(context->requests, asked.step, asked.request);
    gf_answer answer = request ? request->answer : GF_ANSWER_NO;
    gf_buffer_add(context->buffer, &asked);
    gf_show_accesses();
    return answer;
}
