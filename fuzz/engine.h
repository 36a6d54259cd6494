/* The fuzzing engines. Each goes on from the inputs in the search's queue, and adds to them. */
#ifndef GF_ENGINE_H
#define GF_ENGINE_H

#include "harness/search/search.h"

typedef struct gf_engine {
    const char *name;
    void (*run)(gf_search *search);
} gf_engine;

/* NULL, with the package to install, if there is no such engine on this machine. */
const gf_engine *gf_engine_find(const char *name, gf_error *error);

#endif
