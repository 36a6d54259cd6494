#include "harness/triage/finding.h"
void gf_case_locate(const gf_case *subject, gf_checker *observer, gf_finding *finding)
{
    (void)subject;
    (void)observer;
    (void)finding;
}
