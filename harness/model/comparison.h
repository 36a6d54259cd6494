/* What the target compared in a run. It is part of the event buffer, so it holds no pointer. */
#ifndef GF_COMPARISON_H
#define GF_COMPARISON_H

#include <stdbool.h>
#include <stdint.h>

enum { GF_COMPARISONS_MAX = 4096, GF_OPERAND_MAX = 64 };

/* In a wanted text, this stands for any text. */
#define GF_ANY_TEXT "\x01"

typedef enum gf_comparison_kind {
    GF_COMPARED_WHOLE,  /* two texts */
    GF_COMPARED_PART,   /* the second was looked for in the first */
    GF_COMPARED_KEY,    /* the second was looked up in a mapping, whose first key is the first */
    GF_COMPARED_NUMBER, /* or a character, or a state */
    GF_COMPARISON_KINDS,
} gf_comparison_kind;

typedef struct gf_compared {
    uint32_t site; /* the same in every run */
    uint16_t step;
    uint8_t kind; /* a gf_comparison_kind */
    bool fixed;   /* the second operand is the target's own; otherwise either may be */
    uint8_t sizes[2];
    char texts[2][GF_OPERAND_MAX]; /* their first bytes */
    uint64_t numbers[2];
} gf_compared;

#endif
