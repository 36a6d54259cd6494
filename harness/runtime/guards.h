/* Reading what handlers, sessions and children are given: scoped arguments, and marks. */
#ifndef GF_RUNTIME_GUARDS_H
#define GF_RUNTIME_GUARDS_H

#include "harness/runtime/context.h"

/* `call` has been put down to its request. */
void gf_guards_see_call(const gf_context *context, const gf_event *call, const char *arguments);
void gf_guards_see_reply(const gf_context *context, unsigned id, const char *text);

#endif
