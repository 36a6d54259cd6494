#include "scan/syntax/heap.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tree_sitter/api.h>

#include "base/memory.h"

/* Sizes go up in steps, and past the last step they double. */
enum { STEP = 16, STEPS = 32, CLASSES = STEPS + 48 };

/* tree-sitter stores nothing wider than a pointer. */
typedef struct block {
    union {
        size_t size_class;
        struct block *next_spare;
    };
    char data[];
} block;

static _Thread_local struct {
    gf_arena arena;
    block *spare[CLASSES]; /* so that a long recovery from errors does not pile up garbage */
} heap;

static size_t room_in(size_t size_class)
{
    size_t size =
        size_class <= STEPS ? size_class * STEP : (size_t)STEPS * STEP << (size_class - STEPS);
    return size - sizeof(block);
}

static block *block_of(void *data)
{
    return (block *)data - 1;
}

static void *take(size_t size)
{
    size_t size_class = size <= room_in(STEPS) ? (size + sizeof(block) + STEP - 1) / STEP : STEPS;
    while (room_in(size_class) < size)
        if (++size_class == CLASSES)
            abort();
    block *taken = heap.spare[size_class];
    if (taken != NULL)
        heap.spare[size_class] = taken->next_spare;
    else
        taken = gf_arena_alloc(&heap.arena, 1, sizeof(block) + room_in(size_class));
    taken->size_class = size_class;
    return taken->data;
}

static void *take_zeroed(size_t count, size_t size)
{
    if (__builtin_mul_overflow(count, size, &size))
        abort();
    return memset(take(size), 0, size);
}

static void give_back(void *data)
{
    if (data == NULL)
        return;
    block *given = block_of(data), **spare = &heap.spare[given->size_class];
    given->next_spare = *spare;
    *spare = given;
}

static void *resize(void *data, size_t size)
{
    if (data == NULL)
        return take(size);
    size_t room = room_in(block_of(data)->size_class);
    if (size <= room)
        return data;
    void *larger = memcpy(take(size), data, room);
    give_back(data);
    return larger;
}

static void install(void)
{
    ts_set_allocator(take, take_zeroed, resize, give_back);
}

void gf_heap_install(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}

void gf_heap_clear(void)
{
    gf_arena_clear(&heap.arena);
    memset((void *)heap.spare, 0, sizeof heap.spare);
}
