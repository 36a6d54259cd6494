/* Two accesses conflict when they are of different sessions, share a byte, and one is a write.
 * Only a switch between two of a step's conflicting accesses can do what an order of whole steps
 * cannot, and a switch to a step that then waits for a lock does nothing. */
#include "tsan/conflicts.h"

#include <stdlib.h>

#include "base/clock.h"

enum { WORD = 8, HELD_MAX = 16, NO_POINT = -2 };

/* What one part did with one word of memory, or with one lock. */
typedef struct use {
    uint32_t next; /* of the same word; an index plus 1 */
    uint32_t first_access;
    uint16_t part;
    gf_site site;
    uint8_t read, written; /* a bit for each byte */
    bool exclusive, outer; /* a lock: not taken just for reading; held while another was taken */
} use;

typedef struct word {
    uint64_t key; /* 0 for an empty slot */
    uint32_t uses;
} word;

typedef struct hold {
    uint64_t object;
    int point;
    uint16_t part;
    bool exclusive;
} hold;

/* Where a session is as the access trace is read. */
typedef struct cursor {
    hold held[HELD_MAX];
    size_t held_count;
    int point;
    uint16_t point_part;
} cursor;

/* Of one part against one later part. */
typedef struct pair {
    bool met;
    int last_point;
    size_t last_move; /* plus 1 */
} pair;

typedef struct analysis {
    gf_conflicts *conflicts;
    const gf_scenario *scenario;
    const gf_trace *trace;
    unsigned first_free; /* the part after the last pause */
    word *words;
    size_t word_mask, word_count;
    GF_ARRAY(use) uses;
    cursor cursors[GF_SESSIONS_MAX];
    pair *pairs;
    uint32_t paths[GF_STEPS_MAX]; /* see find_paths() */
} analysis;

static uint64_t key_of_lock(uint64_t object)
{
    return object << 1 | 1;
}

static uint64_t key_of_word(uint64_t address)
{
    return (address / WORD + 1) << 1;
}

static word *slot_of(const analysis *self, uint64_t key)
{
    size_t at = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & self->word_mask;
    while (self->words[at].key != 0 && self->words[at].key != key)
        at = (at + 1) & self->word_mask;
    return &self->words[at];
}

static void grow(analysis *self)
{
    word *old = self->words;
    size_t count = old ? self->word_mask + 1 : 0;
    self->word_mask = old ? count * 4 - 1 : 1023;
    self->words = gf_alloc(self->word_mask + 1, sizeof *self->words);
    for (size_t i = 0; i < count; i++)
        if (old[i].key != 0)
            *slot_of(self, old[i].key) = old[i];
    free(old);
}

static use *find_use(const analysis *self, uint64_t key, unsigned part)
{
    uint32_t at = slot_of(self, key)->uses;
    while (at != 0 && self->uses.items[at - 1].part != part)
        at = self->uses.items[at - 1].next;
    return at != 0 ? &self->uses.items[at - 1] : NULL;
}

static unsigned part_of(const gf_access *access)
{
    return access->part != GF_NO_PART ? access->part : access->step;
}

static use *make_use(analysis *self, uint64_t key, const gf_access *access)
{
    use *known = find_use(self, key, part_of(access));
    if (known != NULL)
        return known;
    if (self->word_count * 2 > self->word_mask)
        grow(self);
    word *slot = slot_of(self, key);
    self->word_count += slot->key == 0;
    GF_PUSH(&self->uses, (use){slot->uses, (uint32_t)(access - self->trace->accesses),
                               (uint16_t)part_of(access), .site = access->site});
    *slot = (word){key, (uint32_t)self->uses.count};
    return &self->uses.items[self->uses.count - 1];
}

/* The bytes of the word at `start` that the access covers. */
static uint8_t bytes_of(const gf_access *access, uint64_t start)
{
    uint64_t from = access->object > start ? access->object - start : 0;
    uint64_t to = access->object + access->size - start;
    return (uint8_t)((to < WORD ? (1U << to) - 1 : 0xffU) & 0xffU << from);
}

#define EACH_WORD(start, access)                                                                   \
    for (uint64_t start = (access)->object / WORD * WORD; /* NOLINT(bugprone-macro-parentheses) */ \
         (start) - (access)->object / WORD * WORD < (access)->object % WORD + (access)->size;      \
         (start) += WORD)

static bool is_access(const gf_access *access)
{
    return access->kind == GF_ACCESS_READ || access->kind == GF_ACCESS_WRITE;
}

static bool is_acquisition(const gf_access *access)
{
    return access->kind == GF_ACCESS_LOCK || access->kind == GF_ACCESS_SHARE;
}

static void follow_locks(cursor *at, const gf_access *access)
{
    if (is_acquisition(access) && at->held_count < HELD_MAX)
        at->held[at->held_count++] =
            (hold){access->object, at->point, at->point_part, access->kind == GF_ACCESS_LOCK};
    for (size_t i = at->held_count; access->kind == GF_ACCESS_UNLOCK && i-- > 0;) {
        if (at->held[i].object != access->object)
            continue;
        for (at->held_count--; i < at->held_count; i++)
            at->held[i] = at->held[i + 1];
        return;
    }
}

static void gather(analysis *self, cursor *at, const gf_access *access)
{
    if (is_access(access)) {
        EACH_WORD(start, access)
        {
            use *own = make_use(self, key_of_word(start), access);
            *(access->kind == GF_ACCESS_WRITE ? &own->written : &own->read) |=
                bytes_of(access, start);
        }
    } else if (is_acquisition(access)) {
        make_use(self, key_of_lock(access->object), access)->exclusive |=
            access->kind == GF_ACCESS_LOCK;
        for (size_t i = 0; i < at->held_count; i++)
            make_use(self, key_of_lock(at->held[i].object), access)->outer |=
                at->held[i].object != access->object;
    }
}

/* The last point from which `other` could get as far as its own access: before the outermost lock
 * that it would wait for. */
static int point_for(const analysis *self, const cursor *at, unsigned part, const use *other)
{
    for (const hold *held = at->held; held < at->held + at->held_count; held++) {
        const use *lock = find_use(self, key_of_lock(held->object), other->part);
        if (lock != NULL && lock->first_access < other->first_access &&
            (held->exclusive || lock->exclusive))
            return held->part == part ? held->point : NO_POINT;
    }
    return at->point_part == part ? at->point : NO_POINT;
}

static void add_move(analysis *self, const gf_access *access, const use *other, int point,
                     gf_priority promise)
{
    const gf_step *own = &self->scenario->steps.items[access->step];
    const gf_step *rival = &self->scenario->steps.items[other->part];
    const uint32_t facts[] = {
        access->site,    other->site, point == GF_BEFORE_PART, gf_step_type_row(own->type),
        own->grant.kind, own->route,  own->transport,          gf_step_type_row(rival->type),
        rival->route};
    uint64_t start = GF_HASH_START + self->paths[part_of(access)];
    GF_PUSH(&self->conflicts->moves, (gf_move){part_of(access), other->part, point, promise,
                                               gf_hash(start, facts, sizeof facts)});
}

/* `checked`: the access writes what its part has read. */
static void note_conflict(analysis *self, const cursor *at, const gf_access *access,
                          const use *other, gf_priority promise, bool checked)
{
    unsigned part = part_of(access);
    int point = access->part == GF_NO_PART ? NO_POINT : point_for(self, at, part, other);
    if (point >= 0)
        self->conflicts->points.items[point].contested = true;
    if (other->part < part || part < self->first_free)
        return;
    pair *both = &self->pairs[part * self->scenario->steps.count + other->part];
    gf_move *last = both->last_move ? &self->conflicts->moves.items[both->last_move - 1] : NULL;
    if (!both->met && is_access(access)) {
        add_move(self, access, other, GF_BEFORE_PART, GF_PROMISE_ORDER);
        both->last_move = 0;
        /* Before this write the other would have read what this part did, and might write too. */
        if (checked && point >= 0)
            add_move(self, access, other, point, GF_PROMISE_ORDER);
    } else if (point >= 0 && (!both->met || point != both->last_point)) {
        add_move(self, access, other, point, promise);
        both->last_move = self->conflicts->moves.count;
    } else if (last != NULL && point == last->point && promise < last->promise) {
        last->promise = promise;
    }
    both->met = true;
    both->last_point = point;
}

static bool are_rivals(const analysis *self, const gf_access *access, const use *other)
{
    const gf_step *steps = self->scenario->steps.items;
    return steps[access->step].session != steps[other->part].session;
}

static void examine_word(analysis *self, const cursor *at, const gf_access *access, uint64_t start)
{
    uint8_t bytes = bytes_of(access, start);
    const use *uses = self->uses.items, *own = NULL;
    for (uint32_t i = slot_of(self, key_of_word(start))->uses; i != 0; i = uses[i - 1].next) {
        const use *other = &uses[i - 1];
        uint8_t theirs = other->written | (access->kind == GF_ACCESS_WRITE ? other->read : 0);
        if ((theirs & bytes) == 0 || !are_rivals(self, access, other))
            continue;
        own = own ? own : find_use(self, key_of_word(start), part_of(access));
        bool window = access->kind == GF_ACCESS_READ && (own->written & bytes) != 0;
        bool checked = access->kind == GF_ACCESS_WRITE && (own->read & bytes) != 0 &&
                       own->first_access < access - self->trace->accesses;
        note_conflict(self, at, access, other, window ? GF_PROMISE_WINDOW : GF_PROMISE_ANY,
                      checked);
    }
}

static void examine(analysis *self, cursor *at, const gf_access *access)
{
    if (access->is_point && access->part != GF_NO_PART) {
        at->point = (int)self->conflicts->points.count;
        at->point_part = access->part;
        GF_PUSH(&self->conflicts->points, (gf_point){access->site, access->part, false});
    }
    if (is_access(access)) {
        EACH_WORD(start, access)
        {
            examine_word(self, at, access, start);
        }
    }
    if (!is_acquisition(access) || at->held_count == 0)
        return;
    const use *uses = self->uses.items;
    for (uint32_t i = slot_of(self, key_of_lock(access->object))->uses; i != 0;
         i = uses[i - 1].next)
        if (uses[i - 1].outer && are_rivals(self, access, &uses[i - 1]))
            note_conflict(self, at, access, &uses[i - 1], GF_PROMISE_ORDER, false);
}

static void read_accesses(analysis *self, void (*visit)(analysis *, cursor *, const gf_access *))
{
    const gf_scenario *scenario = self->scenario;
    for (size_t i = 0; i < GF_SESSIONS_MAX; i++) {
        self->cursors[i].held_count = 0;
        self->cursors[i].point_part = GF_NO_PART;
    }
    for (size_t i = 0; i < self->trace->access_count; i++) {
        const gf_access *access = &self->trace->accesses[i];
        if (access->step >= scenario->steps.count || part_of(access) >= scenario->steps.count ||
            access->size > GF_ACCESS_SIZE_MAX)
            continue;
        cursor *at = &self->cursors[scenario->steps.items[access->step].session];
        visit(self, at, access);
        follow_locks(at, access);
    }
}

/* For each part, a hash of the sites that it passed, and of those that the next step of its kind
 * did. The session that takes a pool's last item runs the same code as those before it, and stands
 * out only by what the next one does. */
static void find_paths(analysis *self)
{
    const gf_step *steps = self->scenario->steps.items;
    size_t count = self->scenario->steps.count;
    uint16_t *last_part = gf_alloc(GF_SITES_MAX + 1, sizeof *last_part); /* plus 1 */
    for (size_t i = 0; i < self->trace->access_count; i++) {
        const gf_access *access = &self->trace->accesses[i];
        if (access->part >= count || last_part[access->site] == access->part + 1)
            continue;
        last_part[access->site] = access->part + 1;
        self->paths[access->part] += (uint32_t)gf_random_next(&(gf_random){access->site});
    }
    for (size_t part = 0; part < count; part++) {
        size_t next = part + 1;
        while (next < count && steps[next].type != steps[part].type)
            next++;
        self->paths[part] += next < count ? self->paths[next] * 31 : 0;
    }
    free(last_part);
}

bool gf_schedule_is_about_lives(const gf_scenario *scenario)
{
    return gf_scenario_count(scenario, &gf_step_open_session) > 0;
}

void gf_conflicts_find(gf_conflicts *conflicts, const gf_scenario *scenario, const gf_trace *trace)
{
    size_t count = scenario->steps.count;
    conflicts->points.count = conflicts->moves.count = 0;
    conflicts->whole = trace->ending == GF_ENDED_WELL && !trace->accesses_overflowed;
    if (trace->ending != GF_ENDED_WELL)
        return;
    analysis *self = gf_alloc(1, sizeof *self);
    self->conflicts = conflicts;
    self->scenario = scenario;
    self->trace = trace;
    self->pairs = gf_alloc(count * count, sizeof *self->pairs);
    for (unsigned i = 0; i < count; i++)
        if (scenario->steps.items[i].pause.hit > 0)
            self->first_free = i + 1;
    if (gf_schedule_is_about_lives(scenario))
        find_paths(self);
    grow(self);
    read_accesses(self, gather);
    read_accesses(self, examine);
    free(self->pairs);
    free(self->uses.items);
    free(self->words);
    free(self);
}

void gf_conflicts_clear(gf_conflicts *conflicts)
{
    free(conflicts->points.items);
    free(conflicts->moves.items);
    *conflicts = (gf_conflicts){0};
}
