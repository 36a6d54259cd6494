#include "scan/syntax/name.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Each shard has a lock of its own, so that parsing threads seldom meet. */
enum { SHARDS = 64, FIRST_BUCKETS = 64 };

typedef struct shard {
    pthread_mutex_t lock;
    gf_name **buckets;
    size_t size, count;
    gf_arena arena;
} shard;

struct gf_lexicon {
    gf_words *words;
    shard shards[SHARDS];
};

static gf_name **bucket_of(const shard *part, uint64_t hash)
{
    return &part->buckets[hash / SHARDS & (part->size - 1)];
}

static void insert(shard *part, gf_name *name)
{
    gf_name **bucket = bucket_of(part, name->hash);
    name->next = *bucket;
    *bucket = name;
}

static void grow(shard *part)
{
    gf_name **old = part->buckets;
    size_t old_size = part->size;
    part->size = old_size ? old_size * 4 : FIRST_BUCKETS;
    part->buckets = gf_alloc(part->size, sizeof *part->buckets);
    for (size_t i = 0; i < old_size; i++) {
        for (gf_name *name = old[i], *next = NULL; name != NULL; name = next) {
            next = name->next;
            insert(part, name);
        }
    }
    free(old);
}

gf_lexicon *gf_lexicon_new(const gf_scan_options *options)
{
    gf_lexicon *names = gf_alloc(1, sizeof *names);
    names->words = gf_words_new(options);
    for (size_t i = 0; i < SHARDS; i++) {
        pthread_mutex_init(&names->shards[i].lock, NULL);
        grow(&names->shards[i]);
    }
    return names;
}

void gf_lexicon_free(gf_lexicon *names)
{
    for (size_t i = 0; i < SHARDS; i++) {
        pthread_mutex_destroy(&names->shards[i].lock);
        free(names->shards[i].buckets);
        gf_arena_clear(&names->shards[i].arena);
    }
    gf_words_free(names->words);
    free(names);
}

static bool spells(const gf_name *name, gf_bytes text)
{
    return strncmp(name->text, text.data, text.size) == 0 && strlen(name->text) == text.size;
}

gf_name *gf_lexicon_intern(gf_lexicon *names, gf_bytes text)
{
    text.size = strnlen(text.data, text.size);
    uint64_t hash = gf_hash(GF_HASH_START, text.data, text.size);
    shard *part = &names->shards[hash % SHARDS];
    pthread_mutex_lock(&part->lock);
    gf_name *name = *bucket_of(part, hash);
    while (name != NULL && !(name->hash == hash && spells(name, text)))
        name = name->next;
    if (name == NULL) {
        if (++part->count > part->size)
            grow(part);
        name = gf_arena_alloc(&part->arena, 1, sizeof *name + text.size + 1);
        memcpy(name->text, text.data, text.size);
        name->hash = hash;
        name->labels = gf_words_label(names->words, text);
        insert(part, name);
    }
    pthread_mutex_unlock(&part->lock);
    return name;
}

bool gf_is_one_of(const char *text, const char *choices)
{
    for (const char *at = choices; *text != '\0' && (at = strchr(at, *text)) != NULL; at++) {
        if (at != choices && at[-1] != ' ')
            continue;
        size_t size = 1;
        while (text[size] != '\0' && text[size] != ' ' && text[size] == at[size])
            size++;
        if (text[size] == '\0' && (at[size] == ' ' || at[size] == '\0'))
            return true;
    }
    return false;
}
