/* The gf_record functions: what the target did, and for which step and request. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "harness/runtime/state.h"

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

static gf_event event_of(const gf_executor *executor, gf_event_kind kind, const char *name)
{
    return (gf_event){kind,       gf_executor_step(executor), .request = -1,
                      .tool = -1, .told = GF_TOLD_NOTHING,    .name = name ? name : ""};
}

/* A thread of the target's own is taken to work for the running step, unless several run, or a
 * paused one has sent requests that it may be serving. */
static bool is_anonymous(const gf_executor *executor)
{
    if (gf_lane_current() != NULL || executor->served > 0)
        return false;
    for (size_t i = 0; executor->suspended > 0 && i < GF_THREADS_MAX; i++) {
        const gf_thread *lane = &executor->lanes[i];
        if ((lane->state == GF_LANE_PAUSED || lane->state == GF_LANE_BLOCKED) &&
            executor->flights[lane->step].taken > 0)
            return true;
    }
    return executor->loose;
}

/* What could be put down to the wrong step is dropped, and the trace says that it is not whole. */
static void add_event(const gf_executor *executor, const gf_event *event)
{
    if (event->marked || !is_anonymous(executor))
        gf_buffer_add(executor->buffer, event);
    else if (event->kind != GF_EVENT_OFFER)
        executor->buffer->overflowed = true;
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

/* Puts the call down to a request, and returns what that one injects. */
static gf_injection attribute(const gf_executor *executor, const char *arguments, gf_event *call)
{
    int id = gf_word_find_request(arguments, executor->serial);
    call->marked = id != 0 && id <= (int)executor->posting_count;
    if (id < 0) {
        call->late = true;
        return GF_INJECT_NOTHING;
    }
    if (call->marked)
        call->step = executor->postings[id - 1].step;
    const gf_flight *flight = &executor->flights[call->step];
    if (call->marked)
        call->request = id - 1 - (int)flight->first_request;
    else
        call->request = flight->last_unmarked >= 0 ? flight->last_unmarked : (int)flight->taken - 1;
    call->late = flight->ended;
    if (call->request < 0 || call->late)
        return GF_INJECT_NOTHING;
    return executor->postings[flight->first_request + (unsigned)call->request].request.inject;
}

gf_result gf_record_call(const char *tool, const char *arguments, const char *session)
{
    const gf_executor *executor = gf_executor_current();
    if (executor == NULL || !executor->started)
        return result_for(GF_INJECT_NOTHING);
    gf_hide_accesses();
    gf_event call = event_of(executor, GF_EVENT_CALL, tool);
    call.tool = gf_policy_tool(executor->policy, gf_bytes_of(call.name));
    call.told = gf_word_find_session(session, executor->serial);
    if (call.tool >= 0 && arguments != NULL)
        call.blocked = blocked_among(&executor->policy->tools[call.tool], arguments);
    gf_result result = result_for(attribute(executor, arguments, &call));
    add_event(executor, &call);
    gf_show_accesses();
    return result;
}

static void add_offer(const gf_executor *executor, const char *source, const char *tool, int index)
{
    gf_event offer = event_of(executor, GF_EVENT_OFFER, source);
    offer.tool = index;
    offer.text = tool;
    add_event(executor, &offer);
}

void gf_record_offer(const char *source, const char *tool)
{
    const gf_executor *executor = gf_executor_current();
    if (executor == NULL || tool == NULL)
        return;
    gf_hide_accesses();
    add_offer(executor, source, tool, gf_policy_tool(executor->policy, gf_bytes_of(tool)));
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
    const gf_executor *executor = gf_executor_current();
    if (executor == NULL || text == NULL)
        return;
    gf_hide_accesses();
    gf_bytes bytes = gf_bytes_of(text);
    for (size_t i = 0; i < executor->policy->tool_count; i++)
        if (holds_word(bytes, executor->policy->tools[i].name))
            add_offer(executor, source, executor->policy->tools[i].name.data, (int)i);
    gf_show_accesses();
}

void gf_record_value(const char *key, const char *value)
{
    const gf_executor *executor = gf_executor_current();
    if (executor == NULL)
        return;
    gf_hide_accesses();
    gf_event event = event_of(executor, GF_EVENT_VALUE, key);
    gf_text general = {0};
    if (value != NULL) {
        gf_words_generalize(executor, &executor->flights[event.step], value, &general);
        event.text = gf_text_bytes(&general).data;
    }
    add_event(executor, &event);
    gf_text_clear(&general);
    /* By the step's end, a variable that was set for the read may have been put back. */
    if (gf_lane_current() != NULL)
        gf_environment_compare(gf_lane_current());
    gf_show_accesses();
}

void gf_record_crash(const char *summary, const char *path, unsigned line, const char *traceback)
{
    const gf_executor *executor = gf_executor_current();
    if (executor != NULL)
        gf_buffer_end(executor->buffer, GF_ENDED_CRASH, gf_executor_step(executor), summary,
                      traceback, path, line);
}

void gf_adapter_fail(const char *format, ...)
{
    gf_hide_accesses();
    gf_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    if (gf_executor_current() != NULL)
        gf_executor_fail(gf_executor_current(), "%s", error.message);
    else
        fprintf(stderr, "%s\n", error.message);
    gf_show_accesses();
}
