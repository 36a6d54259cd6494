#include "scan/boundary.h"

#include <stdlib.h>
#include <string.h>

#include "scan/analysis/dispatch.h"

/* What a file does for the boundary. */
enum { RESOLVES, DISPATCHES, CHECKS, JOBS };

enum { TOOL_WEIGHT = 16, MAX_SCORE = 16 * TOOL_WEIGHT };

typedef struct ranked {
    const char *path;
    size_t score;
} ranked;

/* Tools count for more than other rights and handlers. */
static size_t score_value(const gf_value *value, int job)
{
    gf_labels labels = gf_name_labels(value->name) | gf_name_labels(value->bound);
    if (job == DISPATCHES) {
        if (!gf_call_runs_tool(value))
            return 0;
        labels |= gf_value_labels(value->operands[0]) | gf_function_labels(gf_function_of(value));
    } else if (value->op == GF_IR_CONSTANT || !(labels & (job == RESOLVES ? GF_GRANT : GF_CHECK))) {
        return 0;
    }
    return labels & GF_AGENT_TOOL ? TOOL_WEIGHT : 1;
}

/* Many functions touch a grant or run something. The boundary's do both, or are named for tools. */
static size_t score_function(const gf_function *function, int job)
{
    size_t score = 0;
    bool meets_grant = false;
    GF_EACH_VALUE (value, function) {
        score += score_value(value, job);
        meets_grant |=
            job == DISPATCHES && score_value(value, RESOLVES) + score_value(value, CHECKS) > 0;
    }
    size_t most = job == DISPATCHES ? TOOL_WEIGHT : MAX_SCORE;
    return (score < most ? score : most) * (meets_grant ? 4 : 1) *
           (gf_function_labels(function) & GF_AGENT_TOOL ? 3 : 1);
}

/* Its best function counts most, or else the largest files would win. */
static size_t score_module(const gf_module *module, int job)
{
    size_t best = 0, sum = 0;
    GF_EACH_FUNCTION (function, module) {
        size_t score = score_function(function, job);
        best = score > best ? score : best;
        sum += score;
    }
    return module->labels & GF_ASIDE ? best > 0 : best * 3 + (sum < best * 3 ? sum : best * 3);
}

static int by_score(const void *left, const void *right)
{
    const ranked *one = left, *other = right;
    if (one->score != other->score)
        return one->score > other->score ? -1 : 1;
    return strcmp(one->path, other->path);
}

void gf_project_boundary(const gf_project *project, gf_strings *paths)
{
    size_t count = project->modules.count;
    ranked *files = gf_alloc(count * JOBS, sizeof *files);
    for (int job = 0; job < JOBS; job++) {
        for (size_t i = 0; i < count; i++)
            files[job * count + i] = (ranked){project->modules.items[i]->file.shown,
                                              score_module(project->modules.items[i], job)};
        qsort(files + job * count, count, sizeof *files, by_score);
    }
    for (size_t i = 0; i < count * JOBS; i++) {
        const ranked *file = &files[i % JOBS * count + i / JOBS];
        if (file->score > 0)
            gf_strings_add(paths, file->path);
    }
    free(files);
}
