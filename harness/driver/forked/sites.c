/* From the sites that runners meet to the words by which a pause names them. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/symbols.h"
#include "harness/driver/forked/handle.h"

enum { SOURCE_MAX = 16 << 20, TEXT_MAX = 200 };

#define BLANKS " \t\r\f\v"

static uint32_t place_of(const char *file, const char *function, const char *text)
{
    uint64_t hash = gf_hash(GF_HASH_START, file, strlen(file) + 1);
    hash = gf_hash(gf_hash(hash, function, strlen(function) + 1), text, strlen(text));
    return (uint32_t)(hash >> 32 ^ hash) | 1;
}

/* No site has the place of a step with no pause. */
uint32_t gf_pause_place(const gf_pause *pause)
{
    return pause->hit > 0 ? place_of(pause->file, pause->function, pause->text) : 2;
}

static json_t *read_lines(const char *path)
{
    json_t *lines = json_array();
    gf_text text = {0};
    gf_error ignored;
    char *rest = gf_file_read(path, SOURCE_MAX, &text, &ignored) ? text.data : NULL;
    for (char *line; (line = strsep(&rest, "\n")) != NULL;) {
        line += strspn(line, BLANKS);
        size_t size = strlen(line);
        while (size > 0 && strchr(BLANKS, line[size - 1]) != NULL)
            size--;
        json_array_append_new(lines, json_stringn_nocheck(line, size < TEXT_MAX ? size : TEXT_MAX));
    }
    gf_text_clear(&text);
    return lines;
}

static const char *source_of(gf_forked *worker, const char *file, unsigned line)
{
    if (worker->sources == NULL)
        worker->sources = json_object();
    if (json_object_get(worker->sources, file) == NULL) {
        const char *root = file[0] != '/' ? worker->base.facts.root : NULL;
        char *path = root ? gf_format("%s/%s", root, file) : gf_strdup(file);
        json_object_set_new_nocheck(worker->sources, file, read_lines(path));
        free(path);
    }
    return json_string_value(json_array_get(json_object_get(worker->sources, file), line - 1));
}

/* Without the source, or a symbolizer, a pause still works on the build that it was found on. */
static gf_site_text *describe_site(gf_forked *worker, const gf_frame *frame)
{
    gf_site_text *described = gf_alloc(1, sizeof *described);
    described->file =
        gf_strdup(frame->path ? gf_path_below(frame->path, worker->base.facts.root) : "");
    described->function = gf_strdup(frame->function ? frame->function : "");
    described->line = frame->path ? frame->line : 0;
    const char *text =
        described->line > 0 ? source_of(worker, described->file, described->line) : NULL;
    described->text = text                  ? gf_strdup(text)
                      : described->line > 0 ? gf_format("line %u", described->line)
                                            : gf_format("offset 0x%" PRIx64, frame->offset);
    described->place = place_of(described->file, described->function, described->text);
    return described;
}

static char *name_at(const gf_access_log *log, uint32_t offset)
{
    return offset > 0 && offset < GF_ACCESS_TEXT
               ? strndup(log->names + offset, GF_ACCESS_TEXT - offset)
               : NULL;
}

/* All at once, since starting the symbolizer costs more than a thousand answers. */
static void describe_new_sites(gf_forked *worker)
{
    const gf_access_log *log = &worker->channel->buffer.accesses;
    size_t known = worker->sites.count, total = (gf_site)log->site_count;
    size_t count = total > known ? total - known : 0;
    gf_frame *frames = gf_alloc(count, sizeof *frames);
    for (size_t i = 0; i < count; i++) {
        const gf_site_record *site = &log->sites[known + i + 1];
        frames[i] = (gf_frame){(char *)worker->base.facts.module, site->key,
                               name_at(log, site->function), name_at(log, site->file), site->line};
    }
    if (count > 0 && worker->base.facts.module != NULL)
        gf_frames_symbolize(frames, count);
    for (size_t i = 0; i < count; i++) {
        GF_PUSH(&worker->sites, describe_site(worker, &frames[i]));
        free(frames[i].function);
        free(frames[i].path);
    }
    free(frames);
}

bool gf_sites_update(gf_forked *worker, const uint32_t *wanted, size_t count)
{
    gf_access_log *log = &worker->channel->buffer.accesses;
    gf_forked_shared *shared = worker->shared;
    bool among = false;
    if (shared->placed < log->site_count)
        describe_new_sites(worker);
    for (; shared->placed < worker->sites.count; shared->placed++) {
        uint32_t place = worker->sites.items[shared->placed]->place;
        log->sites[shared->placed + 1].place = place;
        for (size_t i = 0; i < count; i++)
            among |= wanted[i] == place;
    }
    return among;
}

const gf_site_text *gf_forked_site(gf_worker *base, gf_site site)
{
    gf_forked *worker = gf_forked_of(base);
    if (site > worker->sites.count)
        describe_new_sites(worker);
    return site > 0 && site <= worker->sites.count ? worker->sites.items[site - 1] : NULL;
}

const char *gf_forked_global(gf_worker *base, uint64_t object)
{
    gf_forked *worker = gf_forked_of(base);
    if (worker->base.facts.module == NULL || object >= GF_GLOBALS_END)
        return NULL;
    if (worker->globals == NULL)
        worker->globals = json_object();
    char *key = gf_format("%" PRIx64, object);
    if (json_object_get(worker->globals, key) == NULL) {
        char *variable =
            gf_symbol_variable(&(gf_frame){(char *)worker->base.facts.module, .offset = object});
        json_object_set_new(worker->globals, key, variable ? json_string(variable) : json_null());
        free(variable);
    }
    const char *name = gf_json_get(worker->globals, key);
    free(key);
    return name;
}

void gf_sites_clear(gf_forked *worker)
{
    for (size_t i = 0; i < worker->sites.count; i++) {
        gf_site_text *described = worker->sites.items[i];
        free(described->file);
        free(described->function);
        free(described->text);
        free(described);
    }
    free(worker->sites.items);
    json_decref(worker->sources);
    json_decref(worker->globals);
}
