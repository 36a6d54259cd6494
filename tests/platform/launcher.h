/* Runs a program contained, in a scratch folder of its own, and keeps what it printed. */
#ifndef GF_LAUNCHER_H
#define GF_LAUNCHER_H

#include "harness/driver/contain/contain.h"

#define WORDS(...) ((char *const *)(const char *const[]){__VA_ARGS__, NULL})

typedef struct outcome {
    int status;       /* from waitpid(); -1 if it could not be started */
    char text[65536]; /* its output, or the error */
} outcome;

/* Fills in the scratch folder and the output of `launch`. */
outcome run_contained(gf_launch launch);

#endif
