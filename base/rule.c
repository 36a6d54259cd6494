#include "base/rule.h"

#include <string.h>

const gf_rule *gf_rule_find(gf_rule_list *rules, const char *id)
{
    const gf_rule *rule = NULL;
    for (size_t i = 0; rules != NULL && (rule = rules(i)) != NULL; i++)
        if (strcmp(rule->id, id) == 0)
            break;
    return rule;
}

void gf_rule_write_example(const gf_rule *rule, gf_example version, gf_text *text)
{
    for (const char *line = rule->example; *line != '\0'; line = strchr(line, '\n') + 1) {
        if (*line == (version == GF_EXAMPLE_FAULTY ? '+' : '-'))
            continue;
        line += *line == '+' || *line == '-';
        int size = (int)strcspn(line, "\n");
        gf_text_printf(text, "%s%.*s\n", size > 0 ? "    " : "", size, line);
    }
}
