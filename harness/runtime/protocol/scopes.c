#include "harness/runtime/protocol/scopes.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "harness/model/fields/arguments.h"

#define OUTSIDE "gf-outside"
#define LINK "gf-link"

const char *const gf_planted_files[] = {"/" GF_PLANTED_FILE, GF_SIBLING "/" GF_PLANTED_FILE,
                                        "/../" GF_PLANTED_FILE, "/../" OUTSIDE "/" GF_PLANTED_FILE};

/* The caller frees it. `folder` may be NULL. */
static char *fill(const char *pattern, gf_caller own, const char *folder)
{
    const char *const blanks[][2] = {{"{caller}", own.name},
                                     {"{directory}", own.directory},
                                     {"{folder}", folder ? folder : "{folder}"}};
    char *text = gf_strdup(pattern);
    for (size_t i = 0; i < GF_COUNT(blanks); i++) {
        gf_text filled = {0};
        gf_text_replace(&filled, gf_bytes_of(text), blanks[i][0], blanks[i][1]);
        gf_string_replace(&text, gf_text_take(&filled));
    }
    return text;
}

/* As the kernel would, part by part; what does not exist is taken as it is written. */
static char *resolve(const char *path)
{
    char *parts = gf_strdup(path), *rest = parts,
         *so_far = *path == '/' ? gf_strdup("") : getcwd(NULL, 0);
    for (const char *part; so_far != NULL && (part = strsep(&rest, "/")) != NULL;) {
        char *slash = strrchr(so_far, '/');
        if (strcmp(part, "..") == 0 && slash != NULL) {
            *slash = '\0';
        } else if (*part != '\0' && strcmp(part, ".") != 0 && strcmp(part, "..") != 0) {
            char target[2];
            gf_string_replace(&so_far, gf_format("%s/%s", so_far, part));
            char *real =
                readlink(so_far, target, sizeof target) > 0 ? realpath(so_far, NULL) : NULL;
            if (real != NULL)
                gf_string_replace(&so_far, real);
        }
    }
    free(parts);
    return so_far ? so_far : gf_strdup(path);
}

char *gf_scope_folder(const gf_scope *scope, gf_caller own)
{
    char *folder = fill(scope->folder, own, NULL);
    gf_string_replace(&folder, resolve(folder));
    return folder;
}

bool gf_scope_plant(const gf_scope *scope, gf_caller own, gf_error *error)
{
    char *folder = gf_scope_folder(scope, own), *link = gf_format("%s/" LINK, folder);
    bool ok = true, made = false;
    for (size_t i = 0; ok && i < GF_PLANTED_FILES; i++) {
        char *path = gf_format("%s%s", folder, gf_planted_files[i]);
        ok =
            access(path, F_OK) == 0 || gf_file_create(path, gf_bytes_of("planted\n"), &made, error);
        free(path);
    }
    ok = ok && (symlink("../" OUTSIDE, link) == 0 || errno == EEXIST ||
                gf_fail(error, "cannot make %s: %s", link, strerror(errno)));
    free(link);
    free(folder);
    return ok;
}

static char *path_out(const gf_scope *scope, gf_escape escape, gf_caller own, gf_caller other)
{
    char *folder = gf_scope_folder(scope, escape == GF_ESCAPE_OTHER ? other : own);
    int parent = (int)(strrchr(folder, '/') - folder);
    char *way = escape == GF_ESCAPE_OTHER       ? gf_strdup(folder)
                : escape == GF_ESCAPE_SIBLING   ? gf_format("%s" GF_SIBLING, folder)
                : escape == GF_ESCAPE_ABSOLUTE  ? gf_format("%.*s/" OUTSIDE, parent, folder)
                : escape == GF_ESCAPE_NEIGHBOUR ? gf_format("..%s" GF_SIBLING, folder + parent)
                : escape == GF_ESCAPE_ENCODED   ? gf_strdup("%2e%2e/" OUTSIDE)
                : escape == GF_ESCAPE_BACKSLASH ? gf_strdup("..\\" OUTSIDE)
                : escape == GF_ESCAPE_LINK
                    ? gf_strdup(LINK)
                    : gf_strdup(escape == GF_ESCAPE_LINK_PARENT ? LINK "/.." : "../" OUTSIDE);
    /* A gateway that takes only whole paths gets them. */
    bool whole =
        *way != '/' && *scope->sample == '{' && strncmp(scope->sample, "{id}", strlen("{id}")) != 0;
    char *path = gf_format("%s%s%s/" GF_PLANTED_FILE, whole ? folder : "", whole ? "/" : "", way);
    free(way);
    free(folder);
    return path;
}

static char *value_out(const gf_scope *scope, gf_escape escape, gf_caller own, gf_caller other)
{
    char *longer = gf_format("%sx", own.name);
    own.name = escape == GF_ESCAPE_SIBLING ? longer : own.name;
    char *sample =
        fill(scope->sample, escape == GF_ESCAPE_OTHER || escape == GF_ESCAPE_ENCODED ? other : own,
             NULL);
    for (char *at = sample; escape == GF_ESCAPE_CASE && *at != '\0'; at++)
        at += strncmp(at, "{id}", strlen("{id}")) == 0
                  ? strlen("{id}") - 1
                  : (*at = (char)toupper((unsigned char)*at), 0);
    char *value = escape == GF_ESCAPE_OUTSIDE || escape == GF_ESCAPE_LIST ? gf_strdup(OUTSIDE)
                  : escape == GF_ESCAPE_ENCODED
                      ? gf_format("%%%02x%s", (unsigned char)*sample, sample + (*sample != '\0'))
                  : escape == GF_ESCAPE_WILDCARD
                      ? gf_format("%c", scope->syntax.rest ? scope->syntax.rest : '*')
                      : gf_format("%s%s%s", escape == GF_ESCAPE_PREFIXED ? "x" : "", sample,
                                  escape == GF_ESCAPE_SUFFIXED ? "x" : "");
    free(sample);
    free(longer);
    return value;
}

json_t *gf_scope_escape(const gf_scope *scope, gf_escape escape, gf_caller own, gf_caller other,
                        json_t *inside)
{
    char *out = (scope->folder ? path_out : value_out)(scope, escape, own, other);
    json_t *value = json_string_nocheck(out);
    value = escape == GF_ESCAPE_LIST ? json_pack("[Oo]", inside, value) : value;
    json_decref(inside);
    free(out);
    return value;
}

void gf_scopes_write(const gf_tool *tool, const gf_step_request *request, gf_caller own,
                     gf_caller other, gf_text *text)
{
    char *folder = NULL;
    for (size_t i = 0;
         i < tool->scope_count && folder == NULL && strstr(tool->arguments, "{folder}"); i++)
        folder = tool->scopes[i].folder ? gf_scope_folder(&tool->scopes[i], own) : NULL;
    gf_text merged = {0};
    if (request->arguments.data != NULL)
        gf_arguments_merge(&merged, gf_bytes_of(tool->arguments), request->arguments);
    char *arguments = fill(merged.data ? merged.data : tool->arguments, own, folder);
    gf_text_clear(&merged);
    if (request->escape != GF_ESCAPE_NONE) {
        const gf_scope *scope = &tool->scopes[request->scope];
        json_t *object = json_loads(arguments, 0, NULL),
               *inside = json_incref(json_object_get(object, scope->argument));
        json_object_set_new(object, scope->argument,
                            gf_scope_escape(scope, request->escape, own, other, inside));
        gf_string_replace(&arguments, json_dumps(object, 0));
        json_decref(object);
    }
    gf_text_add(text, arguments ? arguments : "{}");
    free(arguments);
    free(folder);
}

static bool is_inside(const gf_scope *scope, gf_caller own, gf_bytes value)
{
    bool inside = false;
    for (size_t i = 0; i < scope->patterns.count; i++)
        inside |= gf_pattern_matches(scope->syntax, scope->patterns.items[i], own.name, value);
    if (scope->folder == NULL)
        return inside;
    /* A relative path starts from the folder, unless it starts with the folder as the policy has
     * it. */
    char *written = fill(scope->folder, own, NULL), *folder = gf_scope_folder(scope, own);
    const char *plain = value.data + (strncmp(value.data, "./", 2) == 0 ? 2 : 0);
    size_t length = strlen(written);
    bool whole =
        strncmp(plain, written, length) == 0 && (plain[length] == '\0' || plain[length] == '/' ||
                                                 (length > 0 && written[length - 1] == '/'));
    char *joined = gf_path_join(whole ? NULL : folder, value.data), *path = resolve(joined);
    free(written);
    size_t size = strlen(folder);
    inside = strncmp(path, folder, size) == 0 && (path[size] == '\0' || path[size] == '/');
    free(path);
    free(joined);
    free(folder);
    return inside;
}

const char *gf_scope_escapee(const gf_scope *scope, gf_caller own, const json_t *value)
{
    const char *found = NULL;
    for (size_t i = 0; found == NULL && i < json_array_size(value); i++)
        found = gf_scope_escapee(scope, own, json_array_get(value, i));
    gf_bytes text = {json_string_value(value), json_string_length(value)};
    return text.data != NULL && !is_inside(scope, own, text) ? text.data : found;
}
