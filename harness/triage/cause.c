#include "harness/triage/cause.h"

#include <stdlib.h>

void gf_cause_find(const gf_case *subject, gf_lab *observer, gf_cause *cause)
{
    (void)subject;
    (void)observer;
    *cause = (gf_cause){0};
}

void gf_cause_clear(gf_cause *cause)
{
    free(cause->variable);
    free(cause->identity);
    gf_place_clear(&cause->write);
    gf_place_clear(&cause->read);
    *cause = (gf_cause){0};
}
