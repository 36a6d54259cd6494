/* A finding's story as lanes, one for each session. */
#ifndef GF_REPORT_STORY_H
#define GF_REPORT_STORY_H

#include "base/finding.h"

/* In the order in which they come in; "A" alone if the story names none. The caller clears it. */
gf_strings gf_story_sessions(const gf_finding *finding);
/* A row that names no session belongs with the row before it, and set-up with the first lane. */
size_t gf_story_lane(const gf_finding *finding, const gf_strings *sessions, size_t row);
/* Finds the rows at which one session writes what another then reads. False if there are none. */
bool gf_story_leak(const gf_finding *finding, const gf_strings *sessions, size_t *from, size_t *to);

#endif
