/* What the parts of a campaign share. The command opens the workers and runs the controls. Each
 * phase then runs in jobs, which are forks of the command, because an engine may never return. */
#ifndef GF_CAMPAIGN_STATE_H
#define GF_CAMPAIGN_STATE_H

#include "campaign/campaign.h"
#include "fuzz/engine.h"
#include "harness/triage/triage.h"

enum { GF_VARIANT_FUZZ, GF_VARIANT_RACE, GF_VARIANTS };

/* What one job works with. A Python target has one worker for both variants. */
typedef struct gf_job {
    gf_worker_plan plans[GF_VARIANTS];
    gf_worker *workers[GF_VARIANTS];
    gf_worker_plan past_plan;
    gf_worker *past; /* of an earlier commit, or NULL */
    char *scratch;
    pid_t pid;   /* of its job, or 0 */
    int channel; /* from its job, or -1 */
    gf_text heard;
} gf_job;

/* Mapped into every job. */
typedef struct gf_shared_counts {
    gf_found found;
    gf_checks past_checks; /* what the seed scenarios put to the test at an earlier commit */
    gf_tally tallies[];    /* by job; then a byte for each coverage counter */
} gf_shared_counts;

typedef struct gf_campaign {
    const gf_plan *plan;
    gf_report *report;
    const gf_engine *engine;
    const gf_facts *facts;
    gf_job *jobs;
    unsigned job_count;
    gf_shared_counts *shared;
    size_t shared_size;
    uint8_t *reached;
    char *queue, *replay_before, *replay_after;
    json_t *about, *phases, *replayed, *timeline, *passed;
    gf_tally total; /* of the phases that have ended */
    double started;
    gf_strings unshrunk; /* files; the account takes them */
    bool stopped;
    double warm_up_seconds;
} gf_campaign;

/* Beside those of a plan: what passed earlier is run before a search, and its edges after it. */
enum { GF_PHASE_BASELINE = 8, GF_PHASE_EARLIER = 16, GF_PHASE_EDGES = 32 };

typedef struct gf_phase {
    const char *name;
    unsigned bit;
    unsigned variant;
    double weight; /* against the phases after it; 0: it takes as long as it needs */
} gf_phase;

/* Runs one phase's jobs to their end, and adds what they tell to the report. */
void gf_campaign_phase(gf_campaign *campaign, const gf_phase *phase, double deadline);
/* In the job's own process. Returns its exit status. */
int gf_campaign_job(gf_campaign *campaign, const gf_phase *phase, unsigned number, int pipe_fd,
                    double deadline);
/* In a job: `checkers` has one for each variant, which may be the same one. */
void gf_campaign_replay(const gf_campaign *campaign, gf_checker *const *checkers, gf_triage *triage,
                        gf_tally *tally);

/* In a job: GF_PHASE_BASELINE or GF_PHASE_EARLIER, and GF_PHASE_EDGES. */
void gf_campaign_recheck(const gf_campaign *campaign, gf_checker *checker, gf_triage *triage,
                         gf_tally *tally);
void gf_campaign_edges(const gf_campaign *campaign, gf_checker *checker, gf_triage *triage,
                       gf_tally *tally);
static inline bool gf_phase_searches(unsigned phases)
{
    return (phases & (GF_PHASE_FUZZ | GF_PHASE_RACE)) != 0;
}

/* Sets the notes and the replay command that reproducers get. */
void gf_campaign_identify(gf_campaign *campaign);
size_t gf_campaign_coverage(const gf_campaign *campaign);
/* Says in the report what was, and was not, checked. */
void gf_campaign_account(gf_campaign *campaign);

#endif
