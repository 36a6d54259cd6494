#include "scan/silence.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scan/scan.h"

typedef struct request {
    const gf_module *module;
    gf_comment comment;
    gf_report *report;
} request;

static void warn(const request *asked, const char *rule, const char *problem)
{
    char *message = gf_format("%s:%u: ignore[%s] %s", asked->module->file.shown,
                              asked->comment.line, rule, problem);
    gf_strings_add(&asked->report->warnings, message);
    free(message);
}

/* Past white space and comments, in any of the languages. */
static const char *skip_comments(const char *at, const gf_semantics *semantics)
{
    const char *line_mark = semantics->binds_by_assigning ? "#" : "//";
    for (;;) {
        at += strspn(at, " \t\n");
        const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (end != NULL)
            at = end + 2;
        else if (strncmp(at, line_mark, strlen(line_mark)) == 0)
            at += strcspn(at, "\n");
        else
            return at;
    }
}

/* A comment after code is about that line; one that stands alone, about the next line of code. */
static unsigned line_meant(const request *asked)
{
    const char *start = asked->comment.text.data;
    unsigned line = asked->comment.line;
    while (start > asked->module->text.data && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    if (start == asked->module->text.data || start[-1] == '\n')
        for (const char *end = skip_comments(start, asked->module->semantics); start < end; start++)
            line += *start == '\n';
    return line;
}

static bool covers(unsigned line, const gf_candidate *candidate)
{
    for (size_t i = 0; i < GF_COUNT(candidate->lines); i++)
        if (candidate->lines[i] == line)
            return true;
    return false;
}

static void record(const request *asked, const gf_finding *finding, const char *reason)
{
    json_t *entry = json_pack("{ss si}", "rule", finding->rule, "line", finding->place.line);
    gf_json_set(entry, "path", finding->place.path);
    gf_json_set(entry, "reason", reason);
    json_array_append_new(gf_report_list(asked->report, "silenced"), entry);
}

static void silence_rule(const request *asked, const char *rule, const char *reason,
                         gf_candidates *candidates)
{
    bool used = false;
    unsigned line = line_meant(asked);
    for (size_t i = 0; i < candidates->list.count; i++) {
        gf_candidate *candidate = &candidates->list.items[i];
        if (candidate->finding && strcmp(candidate->finding->rule, rule) == 0 &&
            covers(line, candidate)) {
            record(asked, candidate->finding, reason);
            gf_finding_free(candidate->finding);
            candidate->finding = NULL;
            used = true;
        }
    }
    if (!used)
        warn(asked, rule, "silences nothing: remove it, or move it to the finding's line");
}

static bool has_words(const char *text)
{
    while (*text != '\0' && !isalnum((unsigned char)*text) && (unsigned char)*text < 0x80)
        text++;
    return *text != '\0';
}

static void obey(const request *asked, const char *text, gf_candidates *candidates)
{
    char rules[256], *rest = NULL;
    int start = 0, end = 0;
    bool whole = sscanf(text, " ignore%n [%255[^]]]%n", &start, rules, &end) == 1 && end > 0;
    if (!whole) {
        if (start > 0)
            warn(asked, "...", "must name a rule, as in `ignore[fail-open] the reason`");
        return;
    }
    for (char *rule = strtok_r(rules, ", ", &rest); rule; rule = strtok_r(NULL, ", ", &rest)) {
        if (gf_rule_find(gf_scan_rule_at, rule) == NULL)
            warn(asked, rule, "names no static rule: `grantfence explain` lists them");
        else if (!has_words(text + end))
            warn(asked, rule, "has no effect without a reason: write one after the bracket");
        else
            silence_rule(asked, rule, text + end + strspn(text + end, " \t"), candidates);
    }
}

void gf_silence(const gf_module *module, gf_candidates *candidates, gf_report *report)
{
    for (size_t i = 0; i < module->syntax.comments.count; i++) {
        request asked = {module, module->syntax.comments.items[i], report};
        char *text = gf_format("%.*s", (int)asked.comment.text.size, asked.comment.text.data);
        for (size_t end = strlen(text); *text == '/' && end > 0 && strchr(" */", text[end - 1]);)
            text[--end] = '\0';
        obey(&asked, strstr(text, GF_COMMENT_MARK) + strlen(GF_COMMENT_MARK), candidates);
        free(text);
    }
}
