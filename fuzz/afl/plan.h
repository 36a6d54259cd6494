/* How a job tells the two parts that afl-fuzz loads what they need: by these variables. */
#ifndef GF_AFL_PLAN_H
#define GF_AFL_PLAN_H

/* For the mutator, a JSON file: {"policy", "abilities", "constants", "queue", "shared", "seed",
 * "reads_clock"} */
#define GF_AFL_PLAN "GRANTFENCE_AFL_PLAN"

/* The relay inherits this socket, and sends one gf_afl_link with the fork server's two pipes. */
enum { GF_AFL_SOCKET = 3 };

typedef struct gf_afl_link {
    int map, input; /* System V shared memory */
    int pid;        /* the relay's, which afl-fuzz is told is each run's */
} gf_afl_link;

#endif
