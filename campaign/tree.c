#include "campaign/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/scratch.h"

enum { MOST_OUTPUT = 1024 * 1024 };

/* With an index of our own, and none of the variables by which a hook names its repository. */
static gf_strings git_environment(const gf_tree *tree)
{
    static const char *const dropped[] = {"GIT_INDEX_FILE=", "GIT_DIR=", "GIT_WORK_TREE="};
    gf_strings variables = {0};
    for (char **variable = environ; *variable != NULL; variable++) {
        bool kept = true;
        for (size_t i = 0; i < GF_COUNT(dropped); i++)
            kept = kept && strncmp(*variable, dropped[i], strlen(dropped[i])) != 0;
        if (kept)
            GF_PUSH(&variables, gf_strdup(*variable));
    }
    GF_PUSH(&variables, gf_format("GIT_INDEX_FILE=%s/index", tree->scratch));
    GF_PUSH(&variables, NULL);
    return variables;
}

static int spawn_git(const gf_tree *tree, const char *const words[3], char *const logs[2],
                     pid_t *pid)
{
    const char *argv[] = {"git",
                          "-C",
                          tree->repository,
                          "-c",
                          "core.splitIndex=false",
                          "-c",
                          "core.warnAmbiguousRefs=false",
                          words[0],
                          words[1],
                          words[2],
                          NULL};
    gf_strings variables = git_environment(tree);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, logs[0], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, logs[1], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    int cause = posix_spawnp(pid, "git", &actions, NULL, (char *const *)argv, variables.items);
    posix_spawn_file_actions_destroy(&actions);
    gf_strings_clear(&variables);
    return cause;
}

/* Runs git with three words, and returns what it printed; NULL if it failed. */
static char *git(const gf_tree *tree, const char *const words[3], gf_error *error)
{
    char *logs[] = {gf_path_join(tree->scratch, "git.out"), gf_path_join(tree->scratch, "git.err")};
    gf_text output = {0};
    pid_t pid = 0;
    int status = 0, cause = spawn_git(tree, words, logs, &pid);
    bool ok = cause == 0 || gf_fail(error, "cannot run git: %s; install it", strerror(cause));
    ok = ok && (waitpid(pid, &status, 0) == pid || gf_fail(error, "git: %s", strerror(errno)));
    ok = ok && gf_file_read(logs[status != 0], MOST_OUTPUT, &output, error);
    free(logs[0]);
    free(logs[1]);
    char *printed = gf_text_take(&output);
    printed[strcspn(printed, "\n")] = '\0';
    if (ok && (status == 0 || gf_fail(error, "git %s: %s", words[0], printed)))
        return printed;
    free(printed);
    return NULL;
}

static bool unpack(const gf_tree *tree, gf_error *error)
{
    char *prefix = gf_format("--prefix=%s/", tree->files);
    char *read =
        git(tree, (const char *[]){"read-tree", "--no-sparse-checkout", tree->commit}, error);
    char *written =
        read ? git(tree, (const char *[]){"checkout-index", "--all", prefix}, error) : NULL;
    bool ok = written != NULL && gf_folder_make(tree->files, error);
    free(written);
    free(read);
    free(prefix);
    return ok;
}

/* Before the first commit, HEAD names a branch that has no files yet. */
static bool is_unborn(const gf_tree *tree)
{
    gf_error ignored;
    char *branch = git(tree, (const char *[]){"symbolic-ref", "--quiet", "HEAD"}, &ignored);
    bool named = branch != NULL;
    free(branch);
    return named;
}

bool gf_tree_open(gf_tree *tree, const char *path, const char *ref, gf_error *error)
{
    *tree = (gf_tree){.repository = gf_path_repository(path)};
    if (tree->repository == NULL)
        return gf_fail(error, "%s is not in a Git repository", path);
    if (ref[0] == '-')
        return gf_fail(error, "\"%.80s\" is not the name of a commit", ref);
    if ((tree->scratch = gf_scratch_make(error)) == NULL)
        return false;
    tree->files = gf_path_join(tree->scratch, "tree");

    char *wanted = gf_format("%s^{commit}", ref);
    tree->commit = git(tree, (const char *[]){"rev-parse", "--verify", wanted}, error);
    free(wanted);
    if (tree->commit == NULL && strcmp(ref, "HEAD") == 0 && is_unborn(tree))
        return gf_folder_make(tree->files, error);
    if (tree->commit == NULL)
        return gf_fail(error,
                       "cannot find the commit \"%.80s\" in %s; a shallow clone must fetch "
                       "it first (%s)",
                       ref, tree->repository, error->message);
    return unpack(tree, error);
}

char *gf_tree_map(const gf_tree *tree, const char *path)
{
    if (!gf_path_within(path, tree->repository))
        return NULL;
    char *inside = gf_path_from(tree->repository, path);
    char *mapped = gf_path_join(tree->files, inside);
    free(inside);
    return mapped;
}

void gf_tree_close(gf_tree *tree)
{
    if (tree->scratch != NULL)
        gf_folder_remove(tree->scratch);
    free(tree->repository);
    free(tree->commit);
    free(tree->scratch);
    free(tree->files);
    *tree = (gf_tree){0};
}
