/* The calls of grantfence.h, but for the clients: what the target did, and for which step and
 * request. */
#include "harness/runtime/record.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "harness/runtime/annotations.h"
#include "harness/runtime/context.h"
#include "harness/runtime/guards.h"
#include "harness/runtime/protocol/sync.h"

#define RESULT_START "{\"result\": \""
#define RESULT_END "\"}"
#define RESULT(text)                                                                               \
    ((gf_bytes){RESULT_START text RESULT_END, sizeof(RESULT_START text RESULT_END) - 1})

enum { HUGE_SIZE = 200000 }; /* more than a socket's buffer, or one argument of a command, holds */

static gf_bytes huge_result(void)
{
    static char text[HUGE_SIZE + 1];
    static gf_spinlock spinlock;
    gf_spinlock_lock(&spinlock);
    if (text[0] == '\0') {
        memset(stpcpy(text, RESULT_START), 'x', HUGE_SIZE - strlen(RESULT_START));
        memcpy(text + HUGE_SIZE - strlen(RESULT_END), RESULT_END, sizeof RESULT_END);
    }
    gf_spinlock_unlock(&spinlock);
    return (gf_bytes){text, HUGE_SIZE};
}

static gf_result result_for(gf_injection inject)
{
    if (inject == GF_INJECT_HUGE_RESULT)
        return (gf_result){inject, huge_result()};
    return (gf_result){inject,
                       inject == GF_INJECT_UNENCODABLE_RESULT ? RESULT("\xff") : RESULT("x")};
}

static gf_event event_of(const gf_context *context, gf_event_kind kind, const char *name)
{
    return (gf_event){kind,       gf_context_step(context), .request = -1,
                      .tool = -1, .told = GF_TOLD_NOTHING,  .name = name ? name : ""};
}

/* What could be put down to the wrong step is dropped, and the trace says that it is not whole. */
static void add_event(const gf_context *context, const gf_event *event)
{
    /* The last test is for a switch of steps since the event was made. */
    bool uncertain = gf_context_step_is_uncertain(context) ||
                     (event->kind != GF_EVENT_CALL && (gf_context_may_serve_suspended(context) ||
                                                       event->step != gf_context_step(context)));
    if (event->marked || !uncertain)
        gf_buffer_add(context->buffer, event);
    else if (event->kind != GF_EVENT_OFFER && event->kind != GF_EVENT_SOURCE)
        context->buffer->overflowed = true;
}

/* A gateway may disarm an argument by giving it a harmless value, so the value must match too. */
static unsigned blocked_among(const gf_tool *tool, const char *arguments)
{
    unsigned blocked = 0;
    json_t *object = NULL;
    for (size_t i = 0; i < tool->blocked_count; i++) {
        const char *name = tool->blocked[i].name;
        if (strstr(arguments, name) == NULL && strchr(arguments, '\\') == NULL)
            continue;
        if (object == NULL)
            object = json_loads(arguments, JSON_ALLOW_NUL, NULL);
        json_t *tried = json_loads(tool->blocked[i].value, JSON_DECODE_ANY, NULL);
        blocked |= (unsigned)json_equal(json_object_get(object, name), tried) << i;
        json_decref(tried);
    }
    json_decref(object);
    return blocked;
}

gf_result gf_record_call(const char *tool, const char *arguments, const char *session)
{
    const gf_context *context = gf_context_current();
    if (context == NULL || !context->started)
        return result_for(GF_INJECT_NOTHING);
    gf_hide_accesses();
    gf_event call = event_of(context, GF_EVENT_CALL, tool);
    call.payload = arguments;
    call.tool = gf_policy_tool(context->policy, gf_bytes_of(call.name));
    call.told = gf_callers_find(gf_requests_callers(context->requests), session);
    if (call.tool >= 0 && arguments != NULL)
        call.blocked = blocked_among(&context->policy->tools[call.tool], arguments);
    gf_result result = result_for(gf_requests_attribute(context->requests, arguments, &call));
    const gf_request_facts *request =
        call.late ? NULL : gf_requests_facts_at(context->requests, call.step, call.request);
    if (context->policy->ownership && request != NULL &&
        (result.inject == GF_INJECT_NOTHING || result.inject == GF_INJECT_REPLY_FAILS))
        result.text = gf_bytes_of(request->result);
    add_event(context, &call);
    gf_guards_see_call(context, &call, arguments);
    gf_show_accesses();
    return result;
}

static void add_offer(const gf_context *context, const char *source, const char *tool, int index)
{
    gf_event offer = event_of(context, tool ? GF_EVENT_OFFER : GF_EVENT_SOURCE, source);
    offer.tool = index;
    offer.text = tool;
    add_event(context, &offer);
}

void gf_record_offer(const char *source, const char *tool)
{
    const gf_context *context = gf_context_current();
    if (context == NULL || tool == NULL)
        return;
    gf_hide_accesses();
    add_offer(context, source, tool, gf_policy_tool(context->policy, gf_bytes_of(tool)));
    gf_show_accesses();
}

static bool joins_word(char byte)
{
    return (unsigned char)byte >= 0x80 || isalnum((unsigned char)byte) || byte == '_' ||
           byte == '-';
}

static bool holds_word(gf_bytes text, gf_bytes word)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data;
         at < end && (at = memmem(at, (size_t)(end - at), word.data, word.size)) != NULL; at++)
        if ((at == text.data || !joins_word(at[-1])) && !joins_word(at[word.size]))
            return true;
    return false;
}

void gf_record_offer_text(const char *source, const char *text)
{
    const gf_context *context = gf_context_current();
    if (context == NULL || text == NULL)
        return;
    gf_hide_accesses();
    gf_bytes bytes = gf_bytes_of(text);
    bool any = false;
    for (size_t i = 0; i < context->policy->tool_count; i++) {
        if (!holds_word(bytes, context->policy->tools[i].name))
            continue;
        add_offer(context, source, context->policy->tools[i].name.data, (int)i);
        any = true;
    }
    if (!any)
        add_offer(context, source, NULL, -1);
    gf_show_accesses();
}

void gf_record_value(const char *key, const char *value)
{
    gf_context *context = gf_context_current();
    if (context == NULL)
        return;
    gf_hide_accesses();
    gf_event event = event_of(context, GF_EVENT_VALUE, key);
    gf_text general = {0};
    if (value != NULL) {
        gf_mark_scope scope = gf_context_scope(context, event.step);
        gf_marks_generalize(&scope, value, &general);
        event.text = gf_text_bytes(&general).data;
    }
    add_event(context, &event);
    gf_text_clear(&general);
    /* By the step's end, a variable that was set for the read may have been put back. */
    gf_environment_guard *guard = gf_context_guard(context);
    if (guard != NULL)
        gf_environment_compare(guard);
    gf_show_accesses();
}

void gf_record_crash(const char *summary, const char *path, unsigned line, const char *traceback)
{
    const gf_context *context = gf_context_current();
    if (context != NULL)
        gf_buffer_end(context->buffer, GF_ENDED_CRASH, gf_context_step(context), summary, traceback,
                      path, line);
}

void gf_adapter_fail(const char *format, ...)
{
    gf_hide_accesses();
    gf_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    const gf_context *context = gf_context_current();
    if (context != NULL)
        gf_buffer_fail(context->buffer, gf_context_step(context), "%s", error.message);
    else
        fprintf(stderr, "%s\n", error.message);
    gf_show_accesses();
}

bool gf_is_confirming(void)
{
    const gf_context *context = gf_context_current();
    return context != NULL && context->options.confirming;
}

const gf_request *gf_request_next(gf_execution *execution)
{
    const gf_context *context = gf_context_current();
    int step = context ? gf_requests_find_step(context->requests, execution) : -1;
    if (step < 0) {
        gf_adapter_fail(
            "gf_request_next() takes the execution that the step was given, not a copy");
        return NULL;
    }
    gf_hide_accesses();
    const gf_request *request = gf_requests_take(context->requests, (unsigned)step);
    gf_show_accesses();
    return request;
}

void gf_record_reply_text(const gf_request *request, const char *text)
{
    const gf_context *context = gf_context_current();
    if (context == NULL || request == NULL)
        return;
    gf_hide_accesses();
    gf_requests_record_reply(context->requests, request->id, text);
    gf_guards_see_reply(context, request->id, text);
    gf_show_accesses();
}

void gf_record_reply(const gf_request *request)
{
    gf_record_reply_text(request, NULL);
}
