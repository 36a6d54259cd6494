#include "harness/search/suspects.h"
#include "harness/model/rule.h"

#include <stdlib.h>
#include <string.h>

enum { PATIENCE = 6 };

/* Who last changed what the step may do, if the target mixes sessions up. */
static unsigned last_other_grant(const gf_scenario *scenario, size_t index)
{
    const gf_step *step = &scenario->steps.items[index];
    for (const gf_step *earlier = step; earlier-- > scenario->steps.items;) {
        bool own = earlier->session == step->session;
        if (earlier->type == &gf_step_resolve)
            return 2U * !own + (earlier->thread != step->thread);
        if (own && earlier->type->traits & GF_STEP_ASIDE)
            return 4 + gf_step_type_row(earlier->type);
    }
    return 0;
}

static unsigned sketch_of_grant(const gf_policy *policy, const gf_scenario *scenario,
                                const gf_violation *violation)
{
    const gf_step *step = &scenario->steps.items[violation->step];
    bool inherits = step->grant.kind == GF_GRANT_SESSION || step->type == &gf_step_delegate;
    unsigned kind = step->type == &gf_step_delegate ? 7 : step->grant.kind;
    /* Where nothing is allowed, little else tells one fault from another. */
    const gf_step *former = inherits ? gf_scenario_former(scenario, violation->step) : NULL;
    if (!violation->granted_something)
        return (former && former->type->need ? gf_step_type_row(former->type) : 0) << 8 |
               kind << 1 | (step->grant.names.count > 0);
    bool raw = violation->request >= 0 && step->requests[violation->request].raw.data != NULL;
    unsigned form = violation->request >= 0 ? step->requests[violation->request].form : 0;
    return (1 + form) << 16 | (inherits ? last_other_grant(scenario, violation->step) : raw) << 8 |
           kind << 1 | !gf_toolset_has(&policy->ceiling, violation->tool);
}

static unsigned sketch_of_request(const gf_step_request *request)
{
    return gf_request_is_plain(request) ? request->inject : GF_INJECT_REPLY_FAILS + 1;
}

static unsigned sketch(const gf_policy *policy, const gf_scenario *scenario,
                       const gf_violation *violation)
{
    const gf_step *step = &scenario->steps.items[violation->step];
    const gf_step_request *request =
        violation->request >= 0 ? &step->requests[violation->request] : NULL;
    const gf_symptom *symptom = violation->symptom;
    if (symptom->traits & GF_OF_TOOL)
        return sketch_of_grant(policy, scenario, violation);
    if (symptom == &gf_symptom_unserved)
        return violation->request > 0 ? sketch_of_request(request - 1) : 0;
    if (symptom == &gf_symptom_replayed)
        return request ? sketch_of_request(request) : 0;
    if (symptom == &gf_symptom_unauthenticated)
        return step->empty_token || !request ? 0 : 1 + request->token;
    if (symptom == &gf_symptom_value)
        return step->route << 2 | scenario->profiles[step->profile].unreadable << 1 |
               scenario->copy_launch_keys;
    return request ? request->escape << 4 | request->answer : 0;
}

struct gf_suspect_kind *gf_suspects_note(gf_suspects *suspects, const gf_policy *policy,
                                         const gf_scenario *scenario, const gf_violation *violation)
{
    const char *promise = violation->symptom->promise;
    bool named = (violation->symptom->traits & GF_BY_NAME) != 0;
    const uint64_t facts[] = {gf_hash(GF_HASH_START, promise, strlen(promise)),
                              (uint64_t)violation->transport, violation->site,
                              sketch(policy, scenario, violation), gf_scenario_pauses(scenario)};
    uint64_t signature = gf_hash(GF_HASH_START, facts, sizeof facts);
    signature = gf_hash(signature, violation->name, named ? strlen(violation->name) : 0);

    struct gf_suspect_kind *kind = NULL;
    for (size_t i = 0; i < GF_SUSPECT_KINDS; i++) {
        kind = &suspects->kinds[(signature + i) % GF_SUSPECT_KINDS];
        if (kind->seen == 0 || kind->signature == signature)
            break;
    }
    kind->signature = signature;
    kind->seen += kind->seen < UINT32_MAX / PATIENCE - 1;
    return kind;
}

void gf_suspects_defer(struct gf_suspect_kind *kind, bool news)
{
    kind->due = news ? kind->seen + 1 : (kind->seen + 1) * PATIENCE;
}

void gf_suspects_postpone(gf_suspects *suspects, struct gf_suspect_kind *kind,
                          const gf_scenario *scenario, const gf_violation *violation,
                          const gf_batch *batch)
{
    if (kind->waiting)
        return;
    kind->waiting = true;
    GF_PUSH(&suspects->postponed,
            (gf_postponed){kind, gf_scenario_copy(scenario), *violation, gf_batch_copy(batch)});
}

gf_postponed gf_suspects_recall(gf_suspects *suspects)
{
    gf_postponed *items = suspects->postponed.items, *rarest = items;
    for (size_t i = 1; i < suspects->postponed.count; i++)
        if (items[i].kind->seen < rarest->kind->seen)
            rarest = &items[i];
    gf_postponed chosen = *rarest;
    *rarest = items[--suspects->postponed.count];
    chosen.kind->waiting = false;
    return chosen;
}

void gf_postponed_clear(gf_postponed *postponed)
{
    gf_scenario_clear(&postponed->scenario);
    gf_batch_clear(&postponed->batch);
}

void gf_suspects_clear(gf_suspects *suspects)
{
    for (size_t i = 0; i < suspects->postponed.count; i++)
        gf_postponed_clear(&suspects->postponed.items[i]);
    free(suspects->postponed.items);
}
