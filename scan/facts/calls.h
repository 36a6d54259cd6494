/* Questions about the call graph. */
#ifndef GF_CALLS_H
#define GF_CALLS_H

#include "scan/facts/project.h"

/* Whether every known way to `function` starts at an import or the command line, so that no
 * session is being served. One that nobody calls is judged by its name. */
bool gf_runs_at_startup(gf_function *function);

/* Whether `node` lies in code for the one person at a terminal: a function that calls input(), or a
 * method of a command-line class. */
bool gf_serves_terminal(const gf_node *node);

/* An adapter's steps play the launcher, and must write what a launcher would. */
bool gf_is_in_adapter(const gf_node *node);

typedef struct gf_search {
    bool (*wanted)(const gf_node *node, const void *subject);
    const void *subject;
    unsigned limit; /* how many calls deep to look */
    /* The answer: */
    const gf_node *found;
    unsigned depth;
} gf_search;

/* Looks for a wanted node in `code`, then in what it calls, nearest first. */
bool gf_search_down(gf_search *search, const gf_node *code);
/* The same in the function around `code`, then in its callers. */
bool gf_search_up(gf_search *search, const gf_node *code);

#endif
