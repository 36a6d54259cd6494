/* Paths, for reports that must point into a repository and baselines that must move with one.
 * The caller frees every result. */
#ifndef GF_BASE_PATH_H
#define GF_BASE_PATH_H

#include <stdbool.h>

#include "base/memory.h"

/* `path` as seen from outside `folder`, which may be NULL. An absolute path stays as it is. */
char *gf_path_join(const char *folder, const char *path);
/* The folder that holds `path`; "." for a bare name. */
char *gf_path_folder(const char *path);
/* From the root, with links resolved as far as the path exists. */
char *gf_path_absolute(const char *path);
/* Whether `path` is `folder` or lies below it. */
bool gf_path_within(const char *path, const char *folder);
bool gf_paths_within(const gf_strings *paths, const char *folder);
/* The way from `folder` to `path`, with ".." where needed. */
char *gf_path_from(const char *folder, const char *path);
/* The top of the Git work tree that holds `path`, or NULL. */
char *gf_path_repository(const char *path);
/* `path`, which starts from `root`, from the top of their repository: that is where a code host
 * looks. Without one it stays as it is. `root` may be NULL. */
char *gf_path_from_top(const char *root, const char *path);

#endif
