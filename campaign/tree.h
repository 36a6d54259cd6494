/* A Git commit's files in a scratch folder. The repository is only read. */
#ifndef GF_CAMPAIGN_TREE_H
#define GF_CAMPAIGN_TREE_H

#include "base/error.h"

typedef struct gf_tree {
    char *repository; /* the top of the work tree */
    char *commit;
    char *scratch;
    char *files; /* stands for `repository` */
} gf_tree;

/* Unpacks `ref` of the repository that holds `path`. Close `tree` even after a failure. */
GF_MUST_USE bool gf_tree_open(gf_tree *tree, const char *path, const char *ref, gf_error *error);
/* Where `path` is in the tree, or NULL if it lies outside the repository. The caller frees it. */
char *gf_tree_map(const gf_tree *tree, const char *path);
void gf_tree_close(gf_tree *tree);

#endif
