/* What a write puts in a lasting place: a grant, a credential or an identity, by its names or by
 * where it comes from. Each kind is a word for a message, or NULL. */
#ifndef GF_SLOT_H
#define GF_SLOT_H

#include "scan/facts/flow.h"

/* What a name says that it holds, or NULL. */
const char *gf_slot_kind_named(gf_tags tags);
/* The tags of the keys in `update({"a": ...})` and `update(a=...)`. */
gf_tags gf_slot_tags_of_keys(const gf_node *call);
bool gf_slot_is_from_session(const gf_node *value);
const char *gf_slot_kind_stored(const gf_node *use, const gf_write *write);
/* `client.sign_in(token)`, on an object that is kept in a global. */
bool gf_slot_is_called_on_global(const gf_function *method);
/* Whether the method that writes, or one that it calls, reads again once other tasks have run. */
bool gf_slot_is_read_after_await(const gf_node *use, const gf_write *write);
/* Whatever the slot is called: what it is filled from says whose it is. */
const char *gf_slot_kind_by_flow(const gf_node *use, const gf_write *write);

#endif
