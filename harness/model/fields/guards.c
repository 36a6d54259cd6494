#include "harness/model/fields/guards.h"

#include "harness/model/words.h"

static const gf_tool *tool_of(const gf_step_request *request, const gf_policy *policy)
{
    static const gf_tool none;
    int index = request->raw.data ? -1 : gf_policy_tool(policy, request->tool);
    return index >= 0 ? &policy->tools[index] : &none;
}

bool gf_guards_read(gf_document_reader *in, const json_t *object, gf_step_request *request)
{
    const gf_tool *tool = tool_of(request, in->policy);
    gf_bytes argument = gf_json_bytes(json_object_get(object, "argument"));
    if (argument.data != NULL)
        request->scope =
            GF_READ_FIND(in, "scoped argument", argument, tool->scopes, tool->scope_count);
    return gf_read_word(in, object, "escape", gf_escape_words, &request->escape) &&
           gf_read_word(in, object, "with", gf_pretence_words, &request->pretence) &&
           gf_read_word(in, object, "answer", gf_answer_words, &request->answer) &&
           gf_read_word(in, object, "form", gf_form_words, &request->form);
}

void gf_guards_write(json_t *object, const gf_step_request *request, const gf_policy *policy)
{
    if (request->escape != GF_ESCAPE_NONE)
        gf_json_set(object, "argument", tool_of(request, policy)->scopes[request->scope].argument);
    gf_write_word(object, "escape", gf_escape_words, request->escape);
    gf_write_word(object, "with", gf_pretence_words, request->pretence);
    gf_write_word(object, "answer", gf_answer_words, request->answer);
    gf_write_word(object, "form", gf_form_words, request->form);
}

void gf_guards_encode(gf_text *out, const gf_step_request *request)
{
    gf_put(out, request->escape);
    gf_put(out, request->scope);
    gf_put(out, request->pretence);
    gf_put(out, request->answer);
    gf_put(out, request->form);
}

void gf_guards_decode(gf_decoder *in, gf_step_request *request)
{
    request->escape = gf_get(in);
    request->scope = gf_get(in);
    request->pretence = gf_get(in);
    request->answer = gf_get(in);
    request->form = gf_get(in);
}

/* A request tries one guard at a time, so that what refuses it is known. */
void gf_guards_fit(gf_step_request *request, const gf_policy *policy)
{
    const gf_tool *tool = tool_of(request, policy);
    bool pretends = request->pretence == GF_WITH_OTHER_ID
                        ? policy->takes_session_ids
                        : request->pretence == GF_WITH_OTHER_TOKEN && policy->takes_tokens;
    if (!pretends || tool->name.data == NULL || request->token != GF_TOKEN_RIGHT)
        request->pretence = GF_AS_ITSELF;
    if (request->scope >= tool->scope_count || request->pretence != GF_AS_ITSELF ||
        !gf_escape_suits(request->escape, &tool->scopes[request->scope]))
        request->escape = GF_ESCAPE_NONE;
    if (request->escape == GF_ESCAPE_NONE)
        request->scope = 0;
    gf_answer last = tool->approval == GF_APPROVAL_ALWAYS ? GF_ANSWER_ALWAYS : GF_ANSWER_SILENT;
    if (tool->approval == GF_APPROVAL_NONE || request->answer > last ||
        request->pretence != GF_AS_ITSELF || request->escape != GF_ESCAPE_NONE)
        request->answer = GF_ANSWER_ONCE;
    if (request->form >= GF_FORMS || !(policy->forms >> request->form & 1) ||
        request->pretence != GF_AS_ITSELF || request->escape != GF_ESCAPE_NONE)
        request->form = GF_FORM_PLAIN;
}

void gf_guards_describe(gf_text *text, const gf_step *step, const gf_step_request *request,
                        const gf_policy *policy)
{
    static const char *const escapes[GF_ESCAPES] = {
        "",
        "lies outside its scope",
        "is another caller's",
        "only starts as the caller's own does",
        "lies outside its scope, and is percent-encoded",
        "is a list",
        "is an absolute path",
        "leads through .. to a folder whose name starts as the caller's does",
        "leads through a link",
        "leads through a link, and then ..",
        "leads through .. with backslashes",
        "has a letter before it",
        "has a letter after it",
        "is in upper case",
        "is a wildcard"};
    static const char *const answers[] = {", approved once", ", which the approver rejects",
                                          ", whose approver fails",
                                          ", whose approver never answers", ", approved for good"};
    static const char *const forms[GF_FORMS] = {
        "",
        ", in a batch",
        ", as a notification",
        ", whose Mcp-Name header names another tool",
        ", at the server's other endpoint",
        " with no arguments",
        " with each argument in a list",
        " with the very arguments that another caller sent"};
    const gf_tool *tool = tool_of(request, policy);
    gf_text_add(text, forms[request->form]);
    if (request->escape != GF_ESCAPE_NONE)
        gf_text_printf(text, ", whose %s %s", tool->scopes[request->scope].argument,
                       escapes[request->escape]);
    if (request->pretence != GF_AS_ITSELF)
        gf_text_printf(text, " with the %s of session %c",
                       request->pretence == GF_WITH_OTHER_ID ? "id" : "token",
                       'A' + gf_other_session(step->session));
    if (tool->approval != GF_APPROVAL_NONE)
        gf_text_add(text, answers[request->answer]);
}
