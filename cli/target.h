/* What the command line must know of a TARGET: which part of it is a path. */
#ifndef GF_CLI_TARGET_H
#define GF_CLI_TARGET_H

/* The end of `target` that is a path, or NULL for the bundled gateway. */
const char *gf_target_path(const char *target);
/* `target` with its path replaced. The caller frees it. */
char *gf_target_at(const char *target, const char *path);
/* The checkout or the adapter's folder; NULL for a built target. The caller frees it. */
char *gf_target_sources(const char *target);

#endif
