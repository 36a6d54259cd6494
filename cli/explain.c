/* grantfence explain: one rule, the list of rules, or the page that docs/rules.md is. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "cli/catalog.h"
#include "cli/command.h"

enum { WIDTH = 80 };

/* Takes `words`. */
static void add_paragraph(gf_text *text, char *words)
{
    size_t column = 0;
    words[0] = (char)toupper(words[0]);
    for (const char *at = words; *at != '\0'; at += strspn(at, " ")) {
        size_t size = strcspn(at, " ");
        bool breaks = column == 0 || column + 1 + size > WIDTH;
        gf_text_printf(text, "%c%.*s", breaks ? '\n' : ' ', (int)size, at);
        column = breaks ? size : column + 1 + size;
        at += size;
    }
    gf_text_add(text, "\n");
    free(words);
}

static char *describe_source(const gf_rule *rule)
{
    if (rule->languages != NULL)
        return gf_format("Found by scanning the source (%s).", rule->languages);
    gf_text text = {0};
    gf_text_add(&text, "Found by running the target.");
    if (rule->confirms != NULL) {
        gf_text_add(&text, " It can confirm: ");
        gf_text_replace(&text, gf_bytes_of(rule->confirms), " ", ", ");
        gf_text_add(&text, ".");
    }
    return gf_text_take(&text);
}

static void write_rule(gf_text *text, const gf_rule *rule)
{
    gf_text_printf(text, "%s\n", rule->id);
    add_paragraph(text, gf_format("%s. %s", rule->summary, rule->description));
    add_paragraph(text, describe_source(rule));
    gf_text_add(text, "\nFaulty:\n\n");
    gf_rule_write_example(rule, GF_EXAMPLE_FAULTY, text);
    add_paragraph(text, gf_format("To fix it, %s:", rule->fix));
    gf_text_add(text, "\n");
    gf_rule_write_example(rule, GF_EXAMPLE_FIXED, text);
}

static void write_list(gf_text *text)
{
    const gf_rule *rule = NULL;
    for (size_t i = 0; (rule = gf_rule_at(i)) != NULL; i++) {
        if (i == 0 || (rule->languages && !gf_rule_at(i - 1)->languages))
            gf_text_add(text, i == 0 ? "Found by running a target:\n" : "\nFound by scanning:\n");
        gf_text_printf(text, "  %-25s %s\n", rule->id, rule->summary);
    }
    gf_text_add(text, "\nFor an example and its fix, run grantfence explain RULE.\n");
}

static void write_page(gf_text *text)
{
    const gf_rule *rule = NULL;
    gf_text_add(text, "# Rules\n\nThis page is the output of `grantfence explain all`. "
                      "`grantfence explain RULE` prints one section.\n\n"
                      "| rule | found by | means |\n|---|---|---|\n");
    for (size_t i = 0; (rule = gf_rule_at(i)) != NULL; i++)
        gf_text_printf(text, "| [`%s`](#%s) | %s | %s |\n", rule->id, rule->id,
                       rule->languages ? "scan" : "run", rule->summary);
    for (size_t i = 0; (rule = gf_rule_at(i)) != NULL; i++) {
        gf_text_add(text, "\n## ");
        write_rule(text, rule);
    }
}

static bool fail_unknown(gf_error *error, const char *word)
{
    gf_text names = {0};
    for (size_t i = 0; gf_rule_at(i) != NULL; i++)
        gf_text_join(&names, " ", gf_rule_at(i)->id);
    gf_fail_unknown(error, "rule", word, names.data);
    gf_text_clear(&names);
    return false;
}

static bool explain(const gf_options *options, gf_error *error)
{
    const char *word = options->operands.count > 0 ? options->operands.items[0] : NULL;
    gf_text text = {0};
    if (word == NULL)
        write_list(&text);
    else if (strcmp(word, "all") == 0)
        write_page(&text);
    else if (gf_rule_find(gf_rule_at, word) != NULL)
        write_rule(&text, gf_rule_find(gf_rule_at, word));
    else
        return fail_unknown(error, word);
    bool written = fputs(text.data, stdout) != EOF && fflush(stdout) == 0;
    gf_text_clear(&text);
    return written || gf_fail(error, "cannot write to standard output");
}

const gf_command gf_command_explain = {
    .name = "explain",
    .operands = "[RULE]",
    .most = 1,
    .summary = "describe a rule, with a faulty example and its fix",
    .details = "With no RULE it lists the rules. `all` prints every rule, as Markdown.\n",
    .act = explain,
};
