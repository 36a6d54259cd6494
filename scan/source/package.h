/* What a script's package.json says of the program that it is part of. */
#ifndef GF_PACKAGE_H
#define GF_PACKAGE_H

#include <stdbool.h>

/* If `folder` holds a package.json, sets `is_personal` to whether that is of a phone's, a desktop's
 * or an editor's app with no server in it: such a program has one user. */
void gf_package_read(const char *folder, bool *is_personal);

#endif
