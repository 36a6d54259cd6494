/* From a step's requests to the requests that an adapter takes. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/runtime/state.h"

#define TOKEN "gf-7c1e94b0a35d2f68"
#define UNKNOWN_TOOL_ARGUMENTS "{\"ref\": \"{id}\"}"

static void add_blocked(gf_text *text, size_t start, const gf_tool *tool, unsigned blocked)
{
    const char *object = text->data + start;
    bool empty = object[strspn(object, "{ \t\r\n")] == '}';
    text->size = (size_t)(strrchr(object, '}') - text->data);
    for (size_t i = 0; i < tool->blocked_count; i++) {
        if ((blocked >> i & 1) == 0)
            continue;
        gf_text_add(text, empty ? "" : ", ");
        gf_text_quote(text, gf_bytes_of(tool->blocked[i].name));
        gf_text_printf(text, ": %s", tool->blocked[i].value);
        empty = false;
    }
    gf_text_add(text, "}");
}

/* Adds the raw request, or the arguments. Returns whether they hold the mark. */
static bool add_body(gf_text *text, const gf_policy *policy, const gf_step_request *planned,
                     const char *mark)
{
    if (planned->raw.data != NULL) {
        gf_text_replace(text, planned->raw, "{id}", mark);
        return false; /* the server may not read it as we would */
    }
    size_t start = text->size;
    int index = gf_policy_tool(policy, planned->tool);
    const gf_tool *tool = index >= 0 ? &policy->tools[index] : NULL;
    gf_text_replace(text, gf_bytes_of(tool ? tool->arguments : UNKNOWN_TOOL_ARGUMENTS), "{id}",
                    mark);
    if (tool != NULL && planned->blocked != 0)
        add_blocked(text, start, tool, planned->blocked);
    return tool == NULL || tool->marked;
}

static const char *directory_of(gf_executor *executor, unsigned index)
{
    gf_session *session = &executor->sessions[index];
    if (session->directory == NULL) {
        session->directory = gf_format("%s/%c", executor->folder, 'A' + index);
        mkdir(executor->folder, S_IRWXU);
        if (mkdir(session->directory, S_IRWXU) != 0 && errno != EEXIST)
            gf_executor_fail(executor, "cannot make %s: %s", session->directory, strerror(errno));
    }
    return session->directory;
}

static void post_requests(gf_executor *executor, const gf_step *step, gf_flight *flight)
{
    gf_posting *postings = &executor->postings[flight->first_request];
    flight->text.size = 0;
    for (unsigned i = 0; i < flight->request_count; i++) {
        const gf_step_request *planned = &step->requests[i];
        unsigned id = flight->first_request + i + 1;
        char mark[GF_WORD_SIZE];
        gf_word_for_request(mark, executor->serial, id);
        size_t start = flight->text.size;
        bool marked = add_body(&flight->text, executor->policy, planned, mark);
        gf_request request = {id,
                              planned->tool.data ? planned->tool : gf_bytes_of(""),
                              "{}",
                              planned->token,
                              .raw.size = flight->text.size - start,
                              planned->framing,
                              planned->inject};
        postings[i] = (gf_posting){request, flight->step, marked};
        gf_text_append(&flight->text, "", 1);
    }
    /* Only now has the text stopped moving. */
    const char *body = flight->text.data;
    for (unsigned i = 0; i < flight->request_count; i++) {
        gf_request *request = &postings[i].request;
        size_t size = request->raw.size;
        if (step->requests[i].raw.data != NULL) {
            request->raw.data = body;
        } else {
            request->arguments = body;
            request->raw.size = 0;
        }
        body += size + 1;
    }
}

void gf_requests_prepare(gf_executor *executor, const gf_step *step, gf_flight *flight)
{
    bool confirming = executor->options.confirming;
    const char *transport = executor->policy->transports[step->transport].name;
    flight->execution = (gf_execution){
        .grant = step->grant,
        .transport = transport ? transport : "direct",
        .token = step->empty_token ? "" : TOKEN,
        .directory = directory_of(executor, step->session),
        .reuse_kernel = step->reuse_kernel,
        .child_fails = step->child_fails,
        .confirming = confirming,
        .patience_ms = confirming ? GF_CONFIRMING_PATIENCE_MS : GF_PATIENCE_MS,
    };
    size_t room = GF_REQUESTS_MAX - executor->posting_count;
    flight->first_request = executor->posting_count;
    flight->request_count = (unsigned)(step->request_count < room ? step->request_count : room);
    post_requests(executor, step, flight);
    executor->posting_count += flight->request_count;
}

static void record(gf_executor *executor, gf_event_kind kind, const gf_posting *posting)
{
    unsigned planned = posting->request.id - 1 - executor->flights[posting->step].first_request;
    gf_buffer_add(executor->buffer, &(gf_event){kind, posting->step, (int)planned, .tool = -1,
                                                .told = GF_TOLD_NOTHING});
}

const gf_request *gf_request_next(gf_execution *execution)
{
    gf_executor *executor = gf_executor_current();
    uintptr_t offset = executor ? (uintptr_t)execution - (uintptr_t)executor->flights : 1;
    if (offset >= sizeof executor->flights || offset % sizeof(gf_flight) != 0) {
        gf_adapter_fail(
            "gf_request_next() takes the execution that the step was given, not a copy");
        return NULL;
    }
    gf_flight *flight = (gf_flight *)execution;
    if (flight->ended || flight->taken >= flight->request_count)
        return NULL;
    unsigned planned = flight->taken++;
    const gf_posting *posting = &executor->postings[flight->first_request + planned];
    if (!posting->marked)
        flight->last_unmarked = (int)planned;
    executor->buffer->beat++;
    gf_hide_accesses();
    record(executor, GF_EVENT_SENT, posting);
    gf_show_accesses();
    return &posting->request;
}

void gf_record_reply(const gf_request *request)
{
    gf_executor *executor = gf_executor_current();
    if (executor == NULL || request == NULL || request->id - 1 >= executor->posting_count)
        return;
    gf_hide_accesses();
    record(executor, GF_EVENT_REPLY, &executor->postings[request->id - 1]);
    gf_show_accesses();
}
