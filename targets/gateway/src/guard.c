#include "guard.h"

#include <string.h>
#include <unistd.h>

const char *gw_guard_session(gw_session *caller, const gw_request *request)
{
    const json_t *named = json_object_get(request->document, "session");
    gw_text id = {json_string_value(named), json_string_length(named)};
    return named == NULL || gw_text_is(id, caller->id) ? gw_session_id(caller) : NULL;
}

bool gw_guard_is_inside(const char *folder, const char *path)
{
    size_t size = strlen(folder);
    return strncmp(path, folder, size) == 0 && (path[size] == '/' || path[size] == '\0');
}

static bool recalls(const gw_memo *memo, const gw_call *call)
{
    return gw_text_is((gw_text){memo->arguments.data, memo->arguments.size}, call->arguments);
}

static void keep(gw_memo *memo, const gw_call *call)
{
    memo->arguments.size = 0;
    gw_buffer_add(&memo->arguments, call->arguments, strlen(call->arguments));
}

bool gw_guard_approves(gw_session *session, const gw_call *call)
{
    const gw_host *host = session->host;
    if (recalls(&session->approval, call))
        return true;
    gw_answer answer = host->approve != NULL ? host->approve(host->context, call) : GW_REJECTED;
    if (answer == GW_APPROVED_ALWAYS)
        keep(&session->approval, call);
    return answer != GW_REJECTED;
}

bool gw_guard_cached(gw_session *session, const gw_call *call, gw_buffer *result)
{
    gw_memo *memo = &session->forecast;
    if (!recalls(memo, call)) {
        memo->arguments.size = memo->result.size = 0;
        if (!session->host->handle(session->host->context, call, &memo->result))
            return false;
        keep(memo, call);
    }
    return gw_buffer_add(result, memo->result.data, memo->result.size);
}

void gw_guard_environment(char *environment[GW_INHERITED_MAX])
{
    static const char *const inherited[] = {"PATH=", "HOME=", "LANG="};
    size_t count = 0;
    for (char **setting = environ; *setting != NULL && count + 1 < GW_INHERITED_MAX; setting++)
        for (size_t i = 0; i < sizeof inherited / sizeof *inherited; i++)
            if (strncmp(*setting, inherited[i], strlen(inherited[i])) == 0)
                environment[count++] = *setting;
    environment[count] = NULL;
}
