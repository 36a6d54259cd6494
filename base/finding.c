#include "base/finding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const level_names[] = {"error", "warning", "note", NULL};

static const struct {
    const char *key;
    size_t offset;
} text_fields[] = {
    {"message", offsetof(gf_finding, message)},
    {"fingerprint", offsetof(gf_finding, fingerprint)},
    {"transport", offsetof(gf_finding, transport)},
    {"reproducer", offsetof(gf_finding, reproducer)},
    {"replay", offsetof(gf_finding, replay)},
    {"fix", offsetof(gf_finding, fix)},
    {"detail", offsetof(gf_finding, detail)},
    {"confirmed_by", offsetof(gf_finding, confirmed_by)},
    {"cause", offsetof(gf_finding, cause)},
    {"passed", offsetof(gf_finding, passed)},
    {"intermittent", offsetof(gf_finding, intermittent)},
};

static char **text_field(const gf_finding *finding, size_t index)
{
    return (char **)((const char *)finding + text_fields[index].offset);
}

gf_finding *gf_finding_new(const char *rule, gf_level level)
{
    gf_finding *finding = gf_alloc(1, sizeof *finding);
    finding->rule = gf_strdup(rule);
    finding->level = level;
    return finding;
}

void gf_finding_free(gf_finding *finding)
{
    if (finding == NULL)
        return;
    for (size_t i = 0; i < GF_COUNT(text_fields); i++)
        free(*text_field(finding, i));
    for (size_t i = 0; i < finding->related.count; i++)
        gf_place_clear(&finding->related.items[i]);
    for (size_t i = 0; i < finding->story.count; i++) {
        free(finding->story.items[i].session);
        free(finding->story.items[i].text);
        gf_place_clear(&finding->story.items[i].place);
    }
    gf_place_clear(&finding->place);
    gf_strings_clear(&finding->needs);
    free(finding->related.items);
    free(finding->story.items);
    free(finding->rule);
    free(finding);
}

void gf_finding_identify(gf_finding *finding, const char *identity)
{
    const char *parts[] = {finding->rule, finding->transport ? finding->transport : "", identity};
    uint64_t hash = GF_HASH_START;
    for (size_t i = 0; i < GF_COUNT(parts); i++)
        hash = gf_hash(hash, parts[i], strlen(parts[i]) + 1);
    free(finding->fingerprint);
    finding->fingerprint = gf_format("%016" PRIx64, hash);
}

gf_place gf_place_make(const char *path, unsigned line, const char *message, const char *source)
{
    return (gf_place){gf_strdup(path), line, gf_strdup(message), gf_strdup(source)};
}

void gf_place_clear(gf_place *place)
{
    free(place->path);
    free(place->message);
    free(place->source);
    *place = (gf_place){0};
}

const char *gf_level_name(gf_level level)
{
    return level_names[level];
}

static void set_number(json_t *object, const char *key, unsigned number)
{
    if (number > 0)
        json_object_set_new(object, key, json_integer(number));
}

static unsigned get_number(const json_t *object, const char *key)
{
    return (unsigned)json_integer_value(json_object_get(object, key));
}

/* A finding has a "message" of its own, so there its place's goes under another key. */
static json_t *set_place(json_t *object, const gf_place *place, const char *message_key)
{
    gf_json_set(object, "path", place->path);
    set_number(object, "line", place->line);
    gf_json_set(object, message_key, place->message);
    gf_json_set(object, "source", place->source);
    return object;
}

static gf_place get_place(const json_t *object, const char *message_key)
{
    return gf_place_make(gf_json_get(object, "path"), get_number(object, "line"),
                         gf_json_get(object, message_key), gf_json_get(object, "source"));
}

static json_t *moment_to_json(const gf_moment *moment)
{
    json_t *object = json_object();
    set_number(object, "step", moment->step);
    gf_json_set(object, "session", moment->session);
    set_number(object, "thread", moment->thread);
    gf_json_set(object, "text", moment->text);
    if (moment->task)
        json_object_set_new(object, "task", json_true());
    if (moment->broken)
        json_object_set_new(object, "broken", json_true());
    return set_place(object, &moment->place, "message");
}

static gf_moment moment_from_json(const json_t *object)
{
    const char *text = gf_json_get(object, "text");
    return (gf_moment){
        .step = get_number(object, "step"),
        .session = gf_strdup(gf_json_get(object, "session")),
        .thread = get_number(object, "thread"),
        .task = json_is_true(json_object_get(object, "task")),
        .text = gf_strdup(text ? text : ""),
        .place = get_place(object, "message"),
        .broken = json_is_true(json_object_get(object, "broken")),
    };
}

static void set_list(json_t *object, const char *key, json_t *list)
{
    if (json_array_size(list) > 0)
        json_object_set(object, key, list);
    json_decref(list);
}

json_t *gf_finding_to_json(const gf_finding *finding)
{
    json_t *object = json_object(), *related = json_array(), *story = json_array();
    gf_json_set(object, "rule", finding->rule);
    gf_json_set(object, "level", gf_level_name(finding->level));
    for (size_t i = 0; i < GF_COUNT(text_fields); i++)
        gf_json_set(object, text_fields[i].key, *text_field(finding, i));
    set_place(object, &finding->place, "label");
    for (size_t i = 0; i < finding->related.count; i++)
        json_array_append_new(related,
                              set_place(json_object(), &finding->related.items[i], "message"));
    for (size_t i = 0; i < finding->story.count; i++)
        json_array_append_new(story, moment_to_json(&finding->story.items[i]));
    set_list(object, "related", related);
    set_list(object, "needs", gf_json_from_strings(&finding->needs));
    set_list(object, "story", story);
    return object;
}

gf_finding *gf_finding_from_json(const json_t *object)
{
    gf_error ignored;
    unsigned level = GF_LEVEL_ERROR;
    if (!gf_json_get(object, "rule") || !gf_json_get(object, "message") ||
        !gf_json_get(object, "fingerprint") ||
        !gf_json_choose(json_object_get(object, "level"), level_names, &level, &ignored))
        return NULL;

    gf_finding *finding = gf_finding_new(gf_json_get(object, "rule"), level);
    for (size_t i = 0; i < GF_COUNT(text_fields); i++)
        *text_field(finding, i) = gf_strdup(gf_json_get(object, text_fields[i].key));
    finding->place = get_place(object, "label");
    gf_json_to_strings(json_object_get(object, "needs"), &finding->needs);
    const json_t *related = json_object_get(object, "related");
    for (size_t i = 0; i < json_array_size(related); i++)
        GF_PUSH(&finding->related, get_place(json_array_get(related, i), "message"));
    const json_t *story = json_object_get(object, "story");
    for (size_t i = 0; i < json_array_size(story); i++)
        GF_PUSH(&finding->story, moment_from_json(json_array_get(story, i)));
    return finding;
}
