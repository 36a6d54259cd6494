/* A set of the policy's tools, by index. */
#ifndef GF_MODEL_TOOLSET_H
#define GF_MODEL_TOOLSET_H

#include <stdbool.h>
#include <stdint.h>

enum { GF_TOOLS_MAX = 512, GF_TOOLSET_WORDS = GF_TOOLS_MAX / 64 };

typedef struct gf_toolset {
    uint64_t words[GF_TOOLSET_WORDS];
} gf_toolset;

/* Both take -1, the index of a name that is no tool's. */
static inline bool gf_toolset_has(const gf_toolset *set, int tool)
{
    return tool >= 0 && (set->words[tool / 64] >> (tool % 64) & 1) != 0;
}

static inline void gf_toolset_add(gf_toolset *set, int tool)
{
    if (tool >= 0)
        set->words[tool / 64] |= UINT64_C(1) << (tool % 64);
}

static inline void gf_toolset_join(gf_toolset *set, const gf_toolset *other)
{
    for (int i = 0; i < GF_TOOLSET_WORDS; i++)
        set->words[i] |= other->words[i];
}

static inline void gf_toolset_keep(gf_toolset *set, const gf_toolset *other)
{
    for (int i = 0; i < GF_TOOLSET_WORDS; i++)
        set->words[i] &= other->words[i];
}

static inline void gf_toolset_drop(gf_toolset *set, const gf_toolset *other)
{
    for (int i = 0; i < GF_TOOLSET_WORDS; i++)
        set->words[i] &= ~other->words[i];
}

/* The first tool in the set from `start` on, or -1. */
static inline int gf_toolset_next(const gf_toolset *set, int start)
{
    for (int i = start / 64; i < GF_TOOLSET_WORDS; i++) {
        uint64_t word = set->words[i] & (i == start / 64 ? UINT64_MAX << start % 64 : UINT64_MAX);
        if (word != 0)
            return i * 64 + __builtin_ctzll(word);
    }
    return -1;
}

static inline bool gf_toolset_is_empty(const gf_toolset *set)
{
    return gf_toolset_next(set, 0) < 0;
}

#endif
