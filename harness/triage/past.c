#include "harness/triage/past.h"

#include <string.h>

#include "harness/model/document.h"

/* A pause may have moved with the code, so a schedule that passed then proves nothing. */
bool gf_past_may_know(const gf_past *past, const gf_scenario *scenario)
{
    return past->checker != NULL
               ? !gf_scenario_pauses(scenario)
               : json_object_get(past->failures, gf_scenario_digest(scenario).text) != NULL;
}

/* Tools, transports and keys go by their place in the policy, which may have changed. */
static bool translate(const gf_scenario *scenario, const gf_policy *from, const gf_policy *to,
                      gf_scenario *result)
{
    if (strcmp(from->text, to->text) == 0 && strcmp(from->abilities, to->abilities) == 0) {
        *result = gf_scenario_copy(scenario);
        return true;
    }
    gf_text text = {0};
    gf_error ignored;
    gf_document_write(&text, scenario, from, NULL);
    json_t *document = gf_json_parse(gf_text_bytes(&text), &ignored);
    bool ok = document != NULL && gf_document_read(document, to, result, &ignored) == GF_LOADED &&
              gf_document_check(result, to, &ignored) == GF_LOADED;
    gf_scenario_fit(result, to);
    json_decref(document);
    gf_text_clear(&text);
    return ok && result->steps.count == scenario->steps.count;
}

/* NULL if that commit cannot take the scenario, or could not be judged on all of it. */
static json_t *run_then(const gf_past *past, const gf_checker *today, const gf_scenario *scenario)
{
    gf_checker *then = past->checker;
    gf_scenario same = {0};
    gf_verdict verdict = {0};
    gf_strings words = {0};
    then->deadline = today->deadline;
    then->cut = false;
    bool known = translate(scenario, today->facts->policy, then->facts->policy, &same);
    if (known) {
        const gf_run run = {.fresh = true, .confirming = past->confirming};
        gf_checker_judge(then, &same, gf_checker_run(then, &same, run),
                         &(gf_judgement){.verdict = &verdict});
        known = gf_checker_is_open(then) && then->gap == NULL;
    }
    gf_verdict_spell(&verdict, &words);
    json_t *list = known ? gf_json_from_strings(&words) : NULL;
    gf_strings_clear(&words);
    gf_verdict_clear(&verdict);
    gf_scenario_clear(&same);
    return list;
}

static const json_t *failures_of(gf_past *past, const gf_checker *today,
                                 const gf_scenario *scenario)
{
    gf_digest digest = gf_scenario_digest(scenario);
    bool ask = past->confirming || json_object_get(past->failures, digest.text) == NULL;
    if (past->checker == NULL || !ask)
        return json_object_get(past->failures, digest.text);
    json_t *list = run_then(past, today, scenario);
    json_array_extend(list, json_object_get(past->failures, digest.text));
    json_object_set_new(past->failures, digest.text, list);
    return list;
}

bool gf_past_subtract(gf_past *past, const gf_checker *today, const gf_scenario *scenario,
                      gf_verdict *verdict)
{
    bool ask = verdict->count > 0 && gf_past_may_know(past, scenario);
    const json_t *failures = ask ? failures_of(past, today, scenario) : NULL;
    gf_strings words = {0};
    size_t kept = 0;
    gf_json_to_strings(failures, &words);
    for (size_t i = 0; failures != NULL && i < verdict->count; i++)
        if (gf_violation_is_beyond(&verdict->items[i], &words))
            verdict->items[kept++] = verdict->items[i];
    verdict->count = kept;
    gf_strings_clear(&words);
    return failures != NULL;
}
