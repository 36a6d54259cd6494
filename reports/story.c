#include "reports/story.h"

#include <string.h>

gf_strings gf_story_sessions(const gf_finding *finding)
{
    gf_strings sessions = {0};
    for (size_t i = 0; i < finding->story.count; i++)
        if (finding->story.items[i].session != NULL)
            gf_strings_add(&sessions, finding->story.items[i].session);
    if (sessions.count == 0)
        gf_strings_add(&sessions, "A");
    return sessions;
}

size_t gf_story_lane(const gf_finding *finding, const gf_strings *sessions, size_t row)
{
    while (row > 0 && finding->story.items[row].session == NULL)
        row--;
    const char *session = finding->story.items[row].session;
    return session ? (size_t)gf_strings_find(sessions, session) : 0;
}

/* The name after `verb` in the note on a row's place, or NULL. */
static const char *object_of(const gf_moment *moment, const char *verb)
{
    const char *note = moment->place.message;
    if (note == NULL || strncmp(note, verb, strlen(verb)) != 0)
        return NULL;
    return note + strlen(verb) + strspn(note + strlen(verb), " ");
}

bool gf_story_leak(const gf_finding *finding, const gf_strings *sessions, size_t *from, size_t *to)
{
    for (*to = finding->story.count; (*to)-- > 0;) {
        const char *read = object_of(&finding->story.items[*to], "reads ");
        for (*from = *to; read != NULL && (*from)-- > 0;) {
            const char *written = object_of(&finding->story.items[*from], "writes ");
            if (written == NULL || strcmp(written, read) != 0)
                continue;
            if (gf_story_lane(finding, sessions, *from) != gf_story_lane(finding, sessions, *to))
                return true;
            break; /* it read its own write */
        }
    }
    return false;
}
