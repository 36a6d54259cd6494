/* Which values are grants: lists of what a caller may use, or of who may call. */
#ifndef GF_GRANT_H
#define GF_GRANT_H

#include "scan/analysis/slice.h"

/* Its name, or that of what it was made from, says that it is a grant. */
bool gf_value_is_grant(const gf_value *value);
/* It is a list of tools, skills or commands. */
bool gf_value_lists_abilities(const gf_value *value);
/* It is a list that a user or a key holds, or that is looked up for one. */
bool gf_value_is_held(const gf_value *value);
/* It is one of those three, or a selection. */
bool gf_value_may_be_grant(const gf_value *value);
/* The intersection or the filter by a grant that made it, or NULL. */
const gf_value *gf_value_narrowing(const gf_value *value);

#endif
