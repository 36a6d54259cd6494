/* What a job sends to the command. */
#include <stdlib.h>

#include "base/file.h"
#include "harness/triage/triage.h"

void gf_triage_tell(const gf_triage *triage, const char *key, json_t *value)
{
    json_t *message = json_pack("{so}", key, value);
    char *text = json_dumps(message, JSON_COMPACT);
    char *line = gf_format("%s\n", text ? text : "{}");
    bool heard = gf_file_send(triage->pipe_fd, gf_bytes_of(line));
    (void)heard; /* if not, the command is gone, and this job is about to be killed */
    free(line);
    free(text);
    json_decref(message);
}

void gf_triage_say(const gf_triage *triage, const char *key, char *text)
{
    gf_text clean = {0};
    gf_text_sanitize(&clean, text);
    gf_triage_tell(triage, key, json_string(gf_text_bytes(&clean).data));
    gf_text_clear(&clean);
    free(text);
}

void gf_triage_warn(const gf_triage *triage, const gf_checker *checker, size_t *told)
{
    while (*told < checker->unsteady.count)
        gf_triage_say(triage, "warning",
                      gf_format("the value \"%s\" is unchecked: it differs between solo runs",
                                checker->unsteady.items[(*told)++]));
}
