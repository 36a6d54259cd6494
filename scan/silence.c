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

/* A comment after code is about that line; one that stands alone, about the next line of code. */
static bool covers(const request *asked, const gf_node *at)
{
    const char *start = asked->comment.text.data;
    while (start > asked->module->text.data && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    unsigned line = asked->comment.line;
    if (start == asked->module->text.data || start[-1] == '\n') {
        unsigned next = UINT32_MAX;
        GF_EACH_NODE (each, asked->module->syntax.nodes)
            if (each->line >= line && each->line < next && each->kind > GF_MODULE &&
                each->kind != GF_BLOCK)
                next = each->line;
        line = next;
    }
    return at->line == line || gf_node_statement(at)->line == line;
}

static void silence_rule(const request *asked, const char *rule, gf_suspects *suspects)
{
    bool used = false;
    for (size_t i = 0; i < suspects->list.count; i++) {
        gf_suspect *suspect = &suspects->list.items[i];
        if (suspect->finding && gf_node_within(suspect->at, asked->module->syntax.nodes) &&
            strcmp(suspect->finding->rule, rule) == 0 && covers(asked, suspect->at)) {
            gf_finding_free(suspect->finding);
            suspect->finding = NULL;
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

static void obey(const request *asked, const char *text, gf_suspects *suspects)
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
            silence_rule(asked, rule, suspects);
    }
}

void gf_silence(const gf_module *module, gf_suspects *suspects, gf_report *report)
{
    for (size_t i = 0; i < module->syntax.comments.count; i++) {
        request asked = {module, module->syntax.comments.items[i], report};
        char *text = gf_format("%.*s", (int)asked.comment.text.size, asked.comment.text.data);
        obey(&asked, strstr(text, GF_COMMENT_MARK) + strlen(GF_COMMENT_MARK), suspects);
        free(text);
    }
}
