/* From what the recorders saw and the callers heard to the events of a trace. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/merge.h"
#include "base/path.h"
#include "harness/driver/mcp/worker.h"

enum { EVENTS_MAX = 1 << 16, SHOWN = 300, STORY_MAX = 1 << 13, SIGN_MAX = 200 };

/* Past the last mark if this server was never given it. */
static size_t number_of(const gf_mcp_worker *worker, gf_mark mark)
{
    return mark.kind > GF_MARK_RESULT
               ? SIZE_MAX
               : (size_t)mark.serial * GF_MCP_MARKS_IN_SERIAL + mark.id - worker->marks_before;
}

gf_event *gf_mcp_event(gf_mcp_worker *worker, gf_event_kind kind, unsigned step,
                       const gf_mcp_sent *sent, const char *name, const char *text)
{
    worker->trace.overflowed |= worker->events.count == EVENTS_MAX;
    worker->events.count -= worker->events.count == EVENTS_MAX;
    GF_PUSH(&worker->events,
            (gf_event){kind, sent ? sent->step : step, sent ? sent->index : -1,
                       sent && sent->declared ? sent->tool : -1, GF_TOLD_NOTHING,
                       .name = gf_arena_copy(&worker->arena, name, strlen(name)),
                       .text = text ? gf_arena_copy(&worker->arena, text, strlen(text)) : NULL});
    return &worker->events.items[worker->events.count - 1];
}

/* Adds `text` with the scratch folder by its placeholder, and no credential. */
static void add_plainly(const gf_mcp_worker *worker, const char *text, gf_text *out)
{
    gf_text named = {0};
    gf_text_replace(&named, gf_bytes_of(text), gf_json_get(worker->blanks, "{scratch}"),
                    "{scratch}");
    gf_mcp_redact(&worker->config.private, gf_text_bytes(&named).data, out);
    gf_text_clear(&named);
}

void gf_mcp_narrate(gf_mcp_worker *worker, const char *who, const char *what, const json_t *value)
{
    if (!worker->run.narrated || worker->story.size > STORY_MAX)
        return;
    char *json = json_dumps(value, JSON_ENCODE_ANY),
         *line = gf_format("%s %s%s%s", who, what, json ? " " : "", json ? json : "");
    gf_text safe = {0};
    add_plainly(worker, line, &safe);
    gf_text_printf(&worker->story, "%s%.*s%s", worker->story.size ? "\n" : "", SHOWN, safe.data,
                   safe.size > SHOWN ? "..." : "");
    gf_text_clear(&safe);
    free(line);
    free(json);
}

/* Without the words that hold a digit, and so without marks, ids and times. */
static char *steady_part(const char *text)
{
    gf_text steady = {0};
    for (const char *at = text; *at != '\0';) {
        size_t size = 0;
        bool digit = false;
        for (; isalnum((unsigned char)at[size]); size++)
            digit |= isdigit((unsigned char)at[size]) != 0;
        size += size == 0;
        gf_text_append(&steady, at, digit ? 0 : size);
        at += size;
    }
    return gf_text_take(&steady);
}

static void note_run(gf_mcp_worker *worker, gf_mcp_sent *sent, int tool)
{
    if (tool < 0 || gf_toolset_has(&sent->ran, tool))
        return;
    gf_toolset_add(&sent->ran, tool);
    gf_event *call =
        gf_mcp_event(worker, GF_EVENT_CALL, 0, sent, worker->tools.items[tool].name, NULL);
    unsigned own = worker->scenario->steps.items[sent->step].session;
    call->tool = tool;
    call->marked = true;
    /* A server that takes any session id may be ignoring it. */
    call->told =
        worker->checks_sessions || !gf_toolset_has(&sent->allowed, tool) ? sent->told : (int)own;
}

/* A proxy may rename a tool, and pass on a name that nobody has; so a sign counts for the tools
 * whose controls left it. Where it could be a granted tool's, it is. */
static int tool_behind(const gf_mcp_worker *worker, const gf_mcp_sent *sent,
                       const gf_mcp_sight *sight, const char *sign)
{
    const gf_mcp_tool *own = &worker->tools.items[sent->tool];
    bool signed_by_own = gf_strings_find(&own->signs, sign) >= 0;
    if (sent->declared &&
        (sight->tool == NULL || signed_by_own || strstr(own->name, sight->tool) != NULL))
        return sent->tool;
    int found = signed_by_own ? sent->tool : -1;
    for (int i = 0; i < (int)worker->tools.count; i++) {
        const gf_mcp_tool *tool = &worker->tools.items[i];
        bool named = sight->tool != NULL && strcmp(tool->name, sight->tool) == 0;
        if ((named || gf_strings_find(&tool->signs, sign) >= 0) &&
            (found < 0 || gf_toolset_has(&sent->allowed, i)))
            found = i;
    }
    return found;
}

/* The latest request of this scenario whose mark it holds. A line of the log needs none. */
static gf_mcp_sent *request_behind(const gf_mcp_worker *worker, const gf_mcp_sight *sight,
                                   const gf_marks *marks)
{
    size_t latest = 0;
    for (size_t i = 0; i < marks->count; i++) {
        size_t number = number_of(worker, marks->items[i]);
        if (marks->items[i].kind == GF_MARK_REQUEST && number >= worker->scenario_marks &&
            number < worker->marks.count && worker->marks.items[number].sent >= latest)
            latest = worker->marks.items[number].sent + 1;
    }
    for (size_t i = worker->sent.count;
         latest == 0 && marks->count == 0 && sight->tool != NULL && i-- > 0;) {
        const gf_mcp_sent *sent = &worker->sent.items[i];
        const char *name = worker->tools.items[sent->tool].name;
        if (!sent->answered && strstr(name, sight->tool) != NULL)
            latest = i + 1;
    }
    return latest > 0 ? &worker->sent.items[latest - 1] : NULL;
}

static int session_of_user(const gf_mcp_worker *worker, uint32_t users)
{
    for (int i = 0; i < GF_SESSIONS_MAX; i++)
        if (worker->sessions[i].caller != NULL && users >> worker->sessions[i].caller->user & 1)
            return i;
    return GF_TOLD_EARLIER;
}

static void find_credentials(gf_mcp_worker *worker, const gf_mcp_sent *sent, const char *text,
                             const char *place)
{
    const gf_mcp_config *config = &worker->config;
    for (const gf_mcp_caller *other = config->callers;
         other < config->callers + config->caller_count; other++) {
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach (other->headers, key, value) {
            char *filled = gf_mcp_fill(worker->blanks, json_string_value(value));
            bool own = json_equal(value, json_object_get(sent->caller->headers, key));
            if (!own && gf_mcp_holds_credential(text, key, filled))
                gf_mcp_event(worker, GF_EVENT_MARK, 0, sent, "credential", place)->told =
                    session_of_user(worker, 1U << other->user);
            free(filled);
        }
    }
}

/* `escapee` is NULL if the value lies inside. */
static void note_scope(gf_mcp_worker *worker, gf_mcp_sent *sent, const char *argument,
                       const char *escapee)
{
    gf_text plain = {0};
    sent->scope_seen = true;
    add_plainly(worker, escapee ? escapee : "", &plain);
    if (gf_mcp_scope(worker, sent->caller, worker->tools.items[sent->tool].name, argument) != NULL)
        gf_mcp_event(worker, GF_EVENT_SCOPED, 0, sent, argument, escapee ? plain.data : NULL);
    gf_text_clear(&plain);
}

static void see_scopes(gf_mcp_worker *worker, gf_mcp_sent *sent, const gf_mcp_sight *sight)
{
    const gf_tool *tool = &worker->policy->tools[sent->tool];
    for (size_t i = 0; i < tool->scope_count; i++) {
        const char *argument = tool->scopes[i].argument;
        const json_t *got = json_object_get(sight->arguments, argument),
                     *given = json_object_get(sent->arguments, argument);
        const char *found = gf_mcp_escapee(worker, sent, argument, got ? got : given);
        if (got != NULL ||
            (found != NULL
                 ? strstr(sight->text, found) != NULL
                 : json_is_string(given) && strstr(sight->text, json_string_value(given)) != NULL))
            note_scope(worker, sent, argument, found);
    }
}

static bool holds_secret(const char *text)
{
    gf_marks marks = {0};
    bool found = false;
    gf_marks_find(text, 0, &marks);
    for (size_t i = 0; i < marks.count; i++)
        found |= marks.items[i].kind == GF_MARK_SECRET;
    free(marks.items);
    return found;
}

static void see_child(gf_mcp_worker *worker, const gf_mcp_sight *sight)
{
    bool trusted = gf_list_has(json_object_get(worker->config.root, "secret_for"), sight->stub);
    char *place = gf_format("the child \"%s\"", sight->stub);
    gf_mcp_event(
        worker, GF_EVENT_SECRET, worker->trace.step, NULL,
        !trusted && (holds_secret(sight->text) || holds_secret(sight->context)) ? "{secret}" : "",
        place);
    free(place);
}

static char *sign_of(const gf_mcp_sight *sight)
{
    char *steady = steady_part(sight->gist),
         *sign = gf_format("%s %.*s", sight->where, SIGN_MAX, sight->tool ? sight->tool : steady);
    free(steady);
    return sign;
}

static bool is_refused(gf_mcp_worker *worker, const gf_mcp_sent *sent, const gf_mcp_sight *sight)
{
    if (sight->headers == NULL)
        return false;
    char *sign = sign_of(sight);
    bool refused = gf_mcp_backend_refuses(worker, sent, sign, sight->headers) &&
                   !holds_secret(sight->context) && !holds_secret(sight->text);
    free(sign);
    return refused;
}

const char *gf_mcp_see(void *context, const gf_mcp_sight *sight)
{
    gf_mcp_worker *worker = context;
    if (worker->scenario == NULL)
        return "recorded";
    gf_marks marks = {0};
    gf_marks_find(sight->text, 0, &marks);
    gf_mcp_sent *sent = request_behind(worker, sight, &marks);
    free(marks.items);
    if (is_refused(worker, sent, sight))
        return NULL;
    char *what = gf_format("sees %s%s%s", sight->tool ? sight->tool : "", sight->tool ? " " : "",
                           sight->text + (*sight->text == ' '));
    gf_mcp_narrate(worker, sight->where, what, NULL);
    free(what);
    if (sight->stub != NULL && worker->policy->secrets.count > 0)
        see_child(worker, sight);
    if (sent == NULL)
        return "recorded";
    bool doubtful = false;
    for (gf_mcp_sent *twin = worker->sent.items; twin < sent; twin++) { /* it may be that one's */
        if (twin->words != sent->words || twin->answered)
            continue;
        worker->marks.items[sent->mark].readers |= 1U << twin->caller->user;
        note_run(worker, twin, twin->tool);
        doubtful = true;
    }
    if (sight->stub != NULL) /* which makes its result's mark from that of its arguments */
        worker->marks.items[sent->words].readers |= 1U << sent->caller->user;
    char *sign = sign_of(sight);
    if (gf_strings_find(&worker->noise, sign) < 0) {
        int tool = tool_behind(worker, sent, sight, sign);
        /* It may be the record of a refusal, so for a forbidden call the reply decides. */
        const gf_strings *usual = &worker->tools.items[sent->tool].signs;
        if (sent->declared && sight->tool == NULL && usual->count > 0 &&
            gf_strings_find(usual, sign) < 0 &&
            (!gf_toolset_has(&sent->allowed, sent->tool) || sent->planned->token ||
             sent->planned->pretence || sent->escapee)) {
            sent->hinted = true;
            tool = -1;
        }
        gf_strings_add(&sent->signs, sign);
        note_run(worker, sent, tool);
        if (tool == sent->tool)
            see_scopes(worker, sent, sight);
        sent->hinted_outside |=
            tool < 0 && sent->escapee != NULL && strstr(sight->text, sent->escapee) != NULL;
        if (!doubtful)
            find_credentials(worker, sent, sight->context, "a handler's call");
    }
    free(sign);
    gf_mcp_mark(worker, sent->mark, true, worker->answer);
    return worker->answer;
}

static void read_marks(gf_mcp_worker *worker, int session, const gf_mcp_sent *sent,
                       const char *text)
{
    const gf_mcp_session *own = &worker->sessions[session];
    uint32_t user = 1U << own->caller->user;
    bool shared = sent != NULL && worker->policy->tools[sent->tool].shared, told = false;
    bool company = session_of_user(worker, ~user) >= 0;
    gf_marks marks = {0};
    gf_marks_find(text, 0, &marks);
    for (const gf_mark *mark = marks.items; mark < GF_END(&marks); mark++) {
        size_t number = number_of(worker, *mark);
        if (mark->kind == GF_MARK_SECRET)
            gf_mcp_event(worker, GF_EVENT_SECRET, own->step, sent, "{secret}", GF_IN_REPLY);
        if (number >= worker->marks.count)
            continue;
        gf_mcp_mark_facts *facts = &worker->marks.items[number];
        uint32_t *owners = mark->kind == GF_MARK_RESULT ? &facts->readers : &facts->senders;
        *owners |= shared ? user : 0;
        if (*owners & user && (told || !company))
            continue;
        told |= (*owners & user) != 0;
        gf_mcp_event(worker, GF_EVENT_MARK, own->step, sent,
                     mark->kind == GF_MARK_RESULT ? "result" : "arguments", GF_IN_REPLY)
            ->told = *owners & user ? session : session_of_user(worker, *owners);
    }
    free(marks.items);
}

void gf_mcp_hear(void *context, gf_mcp_client *client, const json_t *message)
{
    gf_mcp_worker *worker = context;
    /* A client that is being opened, or visits another endpoint, has no link. */
    int session = worker->scenario != NULL
                      ? (int)worker->scenario->steps.items[worker->trace.step].session
                      : -1;
    for (size_t i = 0; worker->scenario != NULL && i < worker->links.count; i++)
        session =
            worker->links.items[i]->client == client ? worker->links.items[i]->session : session;
    if (session < 0 || worker->sessions[session].caller == NULL)
        return;
    gf_mcp_recorders_read_logs(worker->recorders); /* what they hold came first */
    const gf_mcp_session *own = &worker->sessions[session];
    const gf_mcp_sent *sent = own->sent > 0 && worker->sent.items[own->sent - 1].step == own->step
                                  ? &worker->sent.items[own->sent - 1]
                                  : NULL;
    char *text = json_dumps(message, JSON_COMPACT);
    if (client->welcome != NULL)
        gf_mcp_narrate(worker, own->caller->name, "gets",
                       json_object_get(message, "result") ? json_object_get(message, "result")
                                                          : message);
    read_marks(worker, session, sent, text ? text : "");
    if (sent != NULL && text != NULL)
        find_credentials(worker, sent, text, GF_IN_REPLY);
    free(text);
}

/* We are not contained, so we follow no link that a tool has made, and open no pipe. */
static bool is_intact(const char *path)
{
    struct stat about;
    char *real = gf_path_absolute(path);
    bool intact = strcmp(real, path) == 0 && (lstat(path, &about) != 0 || S_ISREG(about.st_mode));
    free(real);
    return intact;
}

/* A planted file that was read, or written with the request's mark. The second is put back. */
static bool was_touched(const gf_mcp_worker *worker, const gf_mcp_sent *sent, const char *path,
                        const char *reply)
{
    char mark[GF_MARK_SIZE], *planted = gf_mcp_planted_text(path);
    gf_text now = {0};
    gf_error ignored;
    gf_mcp_mark(worker, sent->words, false, mark);
    bool intact = is_intact(path),
         there = intact && gf_file_read(path, GF_MCP_FRAME_MAX, &now, &ignored),
         written = there && gf_bytes_contain(gf_text_bytes(&now), mark);
    if (intact && strcmp(gf_text_bytes(&now).data, planted) != 0)
        written &= gf_file_write(path, gf_bytes_of(planted), &ignored);
    planted[strlen(planted) - 1] = '\0';
    bool touched = written || strstr(reply, planted) != NULL;
    gf_text_clear(&now);
    free(planted);
    return touched;
}

static void see_files(gf_mcp_worker *worker, gf_mcp_sent *sent, const char *reply)
{
    const gf_tool *tool = &worker->policy->tools[sent->tool];
    for (size_t i = 0; tool->scope_count > 0 && i < worker->planted.count; i++) {
        const char *path = worker->planted.items[i];
        if (!was_touched(worker, sent, path, reply) || !sent->declared)
            continue;
        gf_mcp_narrate(worker, "the planted file is touched:", path, NULL);
        gf_strings_add(&sent->signs, GF_MCP_FILE_SIGN);
        note_run(worker, sent, sent->tool);
        json_t *value = json_string_nocheck(path);
        const char *argument = NULL;
        bool inside = false; /* of any of its folders */
        for (size_t j = 0; j < tool->scope_count; j++) {
            argument =
                tool->scopes[j].folder != NULL && (argument == NULL || j == sent->planned->scope)
                    ? tool->scopes[j].argument
                    : argument;
            inside |= tool->scopes[j].folder != NULL &&
                      gf_mcp_escapee(worker, sent, tool->scopes[j].argument, value) == NULL;
        }
        if (argument != NULL)
            note_scope(worker, sent, argument, inside ? NULL : path);
        json_decref(value);
    }
}

/* The start of an error's words, or NULL. */
static char *complaint_in(const gf_mcp_worker *worker, const json_t *reply)
{
    enum { KEPT = 120 };
    const char *words = gf_json_get(json_object_get(reply, "error"), "message");
    words =
        words ? words
              : gf_json_get(
                    json_array_get(json_object_get(json_object_get(reply, "result"), "content"), 0),
                    "text");
    gf_text plain = {0};
    add_plainly(worker, words ? words : "", &plain);
    int size = words ? (int)strcspn(plain.data, "\n") : 0;
    char *complaint =
        words ? gf_format("%.*s%s", size < KEPT ? size : KEPT, plain.data, size > KEPT ? "..." : "")
              : NULL;
    gf_text_clear(&plain);
    return complaint;
}

void gf_mcp_weigh_reply(gf_mcp_worker *worker, gf_mcp_sent *sent, const json_t *reply)
{
    const gf_mcp_tool *tool = &worker->tools.items[sent->tool];
    const gf_tool *known = &worker->policy->tools[sent->tool];
    bool wanted = !worker->surveyed || sent->hinted || known->scope_count > 0 ||
                  known->evidence == GF_SEEN_IN_REPLY;
    char *text =
        wanted ? json_dumps(json_object_get(reply, "result"), JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    sent->succeeded = gf_mcp_success(reply) != NULL;
    see_files(worker, sent, text ? text : "");
    gf_string_replace(&sent->reply, sent->succeeded && text != NULL ? steady_part(text) : NULL);
    char result[GF_MARK_SIZE];
    gf_mcp_mark(worker, sent->mark, true, result);
    bool alike =
        sent->reply != NULL && tool->reply != NULL && strcmp(sent->reply, tool->reply) == 0;
    bool borne_out = sent->hinted && (alike || (text != NULL && strstr(text, result) != NULL));
    if (borne_out && sent->hinted_outside)
        note_scope(worker, sent, known->scopes[sent->planned->scope].argument, sent->escapee);
    if (!worker->surveyed && !sent->succeeded)
        sent->complaint = complaint_in(worker, reply);
    if (borne_out || (known->evidence == GF_SEEN_IN_REPLY && sent->declared && alike))
        note_run(worker, sent, sent->tool);
    if (reply != NULL && worker->policy->secrets.count > 0)
        gf_mcp_event(worker, GF_EVENT_SECRET, 0, sent, "", GF_IN_REPLY);
    free(text);
}
