/* Files and folders. Errors name the path and the cause. */
#ifndef GF_FILE_H
#define GF_FILE_H

#include "base/error.h"
#include "base/text.h"

/* Appends the file to `text`. A file of more than `limit` bytes is an error. */
GF_MUST_USE bool gf_file_read(const char *path, size_t limit, gf_text *text, gf_error *error);
/* Replaces the file in one step, making its folders: a reader sees the old or the new, whole. */
GF_MUST_USE bool gf_file_write(const char *path, gf_bytes contents, gf_error *error);
/* The same, but a file that is there stays, and `made` is then false. */
GF_MUST_USE bool gf_file_create(const char *path, gf_bytes contents, bool *made, gf_error *error);
/* Writes all of `bytes` to a descriptor; on failure errno says why. */
GF_MUST_USE bool gf_file_send(int fd, gf_bytes bytes);

bool gf_path_is_folder(const char *path);
/* What of `path` lies below `root`, or all of it if it lies elsewhere. `root` may be NULL. */
const char *gf_path_below(const char *path, const char *root);
GF_MUST_USE bool gf_folder_make(const char *path, gf_error *error);
/* Adds the files below `path`, sorted, leaving out names that start with a dot. */
GF_MUST_USE bool gf_folder_list(const char *path, gf_strings *files, gf_error *error);
/* Removes a tree as far as it can, following no link. */
void gf_folder_remove(const char *path);

#endif
