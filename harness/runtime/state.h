/* What the executor's files share. Harness code runs with its accesses hidden from
 * ThreadSanitizer, and shows them only around calls of the target. */
#ifndef GF_RUNTIME_STATE_H
#define GF_RUNTIME_STATE_H

#include <pthread.h>

#include "harness/runtime/executor.h"
#include "harness/runtime/preempt.h"
#include "harness/runtime/protocol/baton.h"

#define GF_CALL_TARGET(...)                                                                        \
    do {                                                                                           \
        gf_show_accesses();                                                                        \
        __VA_ARGS__;                                                                               \
        gf_hide_accesses();                                                                        \
    } while (0)

typedef enum gf_action {
    GF_ACTION_OPEN,
    GF_ACTION_BEGIN_TURN,
    GF_ACTION_STEP,
    GF_ACTION_END_TURN,
    GF_ACTION_CLOSE,
    GF_ACTION_QUIT,
} gf_action;

typedef enum gf_lane_state {
    GF_LANE_IDLE,
    GF_LANE_RUNNING,
    GF_LANE_PAUSED,
    GF_LANE_BLOCKED,
} gf_lane_state;

/* One thread of the pool. */
typedef struct gf_thread {
    gf_executor *executor;
    pthread_t thread;
    pid_t id;
    bool started;
    gf_baton baton;
    int turn; /* the session whose turn is open here, or -1 */

    gf_action action;
    gf_lane_state state;
    unsigned session, step, part;
    uint32_t place;     /* where it is to pause, */
    unsigned hits_left; /* once it has got there this often; 0 for no pause */
    gf_lock wait;       /* when blocked */
    bool retries;       /* that was released since */
    bool guards_environment;
    gf_strings environment; /* then: as it was when last looked at */
} gf_thread;

enum { GF_WORD_SIZE = 16, GF_HOLDS_MAX = 128 };

typedef struct gf_hold {
    uint64_t object;
    unsigned session;
    gf_site site;
} gf_hold;

typedef struct gf_session {
    char id[GF_WORD_SIZE];
    void *handle;
    bool open;
    unsigned thread, step; /* its latest */
    char *directory;       /* made when first needed, and kept for later scenarios */
} gf_session;

/* A step that has begun. Threads of the target may look at it however late, so it lasts as long as
 * the executor, and they follow none of its pointers. */
typedef struct gf_flight {
    gf_execution execution; /* first, so that gf_request_next() finds the rest */
    unsigned step, session;
    int profile; /* or -1 */
    unsigned first_request, request_count;
    _Atomic unsigned taken;
    _Atomic int last_unmarked; /* the last such request that was taken, or -1 */
    atomic_bool ended;
    gf_text text; /* of its requests */
} gf_flight;

typedef struct gf_posting {
    gf_request request; /* first, for gf_record_reply() */
    unsigned step;
    bool marked;
} gf_posting;

struct gf_executor {
    const gf_binding *binding;
    const gf_target *target;
    const gf_policy *policy;
    const char *scratch;
    char *folder;
    gf_event_buffer *buffer;
    bool started;
    pid_t id;
    int own_threads;       /* what gf_threads_count() gives while the target has none */
    gf_baton baton;        /* of the thread that calls gf_executor_run() */
    char set_up, wound_up; /* keys for gf_order_publish() */

    const gf_scenario *scenario;
    gf_run_options options;
    unsigned serial; /* of the scenario, in this process */
    size_t next;     /* the first step that has not begun */
    _Atomic unsigned posting_count;
    _Atomic unsigned served; /* the step of the last gf_step_serve(), plus 1 */

    gf_spinlock spinlock;     /* for these, the lanes' states and the plan */
    unsigned busy, suspended; /* lanes that are running; that are paused or blocked */
    bool loose;               /* several may be running */
    gf_thread *running;       /* the one that was woken last */
    size_t hold_count;
    gf_hold holds[GF_HOLDS_MAX];

    gf_arena profile_arena;
    gf_profile profiles[GF_PROFILES_MAX];
    gf_thread lanes[GF_THREADS_MAX];
    gf_session sessions[GF_SESSIONS_MAX];
    gf_flight flights[GF_STEPS_MAX];
    gf_posting postings[GF_REQUESTS_MAX];
};

/* executor.c. NULL if the process has none. */
gf_executor *gf_executor_current(void);
/* The step that the calling thread is taken to work for. */
unsigned gf_executor_step(const gf_executor *executor);
__attribute__((format(printf, 2, 3))) void gf_executor_fail(gf_executor *executor,
                                                            const char *format, ...);

/* lanes.c. NULL on a thread that is not the pool's. */
gf_thread *gf_lane_current(void);
/* The process's threads, plus some constant. */
int gf_threads_count(void);
void gf_lane_start(gf_executor *executor, gf_thread *lane);
void gf_lane_end(gf_thread *lane);
/* Returns when the scenario is over. */
void gf_lanes_run(gf_executor *executor);
/* Lets others run. Returns whether what the lane waited for has been released. */
bool gf_lane_suspend(gf_thread *lane, gf_lane_state state);
/* With the spinlock held. */
void gf_lanes_loosen(gf_executor *executor);

/* plan.c. The lane that goes on or, given its action here, starts. NULL if there is none. */
gf_thread *gf_plan_next(gf_executor *executor);
gf_thread *gf_plan_oldest_paused(gf_executor *executor);

/* locks.c. While a lane is blocked: one that may try again, else a holder, paused or between the
 * steps of its turn, else the oldest paused one. NULL if there is none, or a deadlock. */
gf_thread *gf_locks_next(gf_executor *executor);

/* perform.c */
void gf_lane_perform(gf_thread *lane);
/* Takes all the steps of the lane's thread, waiting for no other. */
void gf_lane_run_freely(gf_thread *lane);

/* requests.c. Fills in the flight's execution and requests. */
void gf_requests_prepare(gf_executor *executor, const gf_step *step, gf_flight *flight);

/* profiles.c */
void gf_profiles_launch(gf_executor *executor);
/* Notes the environment, and records how it differs from that note. */
void gf_environment_note(gf_thread *lane);
void gf_environment_compare(gf_thread *lane);

/* words.c. The words that stand for a request, a session and a profile. Each kind has one length,
 * so that the target takes the same path in every run. */
void gf_word_for_request(char *word, unsigned serial, unsigned id);
void gf_word_for_session(char *word, unsigned serial, unsigned session);
void gf_word_for_profile(char *word, unsigned profile);
/* The id of the request whose mark is in `text`; 0 for none; -1 for an earlier scenario's. */
int gf_word_find_request(const char *text, unsigned serial);
/* The session whose id is in `text`, or a GF_TOLD_ value. */
int gf_word_find_session(const char *text, unsigned serial);
/* Adds `value` with all that differs from run to run replaced. */
void gf_words_generalize(const gf_executor *executor, const gf_flight *flight, const char *value,
                         gf_text *general);

#endif
