/* A program that commits the fault its argument names, so that tests read real reports. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

int shared_names;
char table[8];
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static volatile int eight = 8;

static void *write_names(void *unused)
{
    shared_names = 1; /* the racing write */
    return unused;
}

static void race(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, write_names, NULL);
    eight = shared_names; /* the racing read */
    pthread_join(thread, NULL);
}

static void lock_both(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
    pthread_mutex_lock(outer);
    pthread_mutex_lock(inner); /* the inner lock */
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
}

static void lock_order(void)
{
    lock_both(&first, &second);
    lock_both(&second, &first);
}

static inline __attribute__((always_inline)) void fill(char *block, size_t size)
{
    memset(block, 'x', size); /* the heap overflow */
}

static void heap(void)
{
    char *volatile block = malloc(4);
    fill(block, (size_t)eight);
    free(block);
}

static void global(void)
{
    char *volatile start = table;
    start[eight] = 1; /* the global overflow */
}

static void freed_twice(void)
{
    char *volatile block = malloc(4);
    free(block);
    free(block); /* NOLINT(clang-analyzer-unix.Malloc): the second free */
}

static void overflow(void)
{
    eight = eight * 0x7fffffff; /* the signed overflow */
}

static void wild(void)
{
    *(volatile char *)(size_t)eight = 1; /* NOLINT(performance-no-int-to-ptr): the wild write */
}

static void aborts(void)
{
    abort(); /* the abort */
}

static void traps(void)
{
    __builtin_trap(); /* the trap */
}

static void *idle(void *unused)
{
    return unused;
}

static void leaks(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, idle, malloc(1));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*commit)(void);
    } faults[] = {
        {"race", race},         {"lock-order", lock_order},
        {"heap", heap},         {"global", global},
        {"wild", wild},         {"freed-twice", freed_twice},
        {"overflow", overflow}, {"aborts", aborts},
        {"traps", traps},       {"leaks", leaks},
    };
    for (int word = 1; word < argc; word++)
        for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
            if (strcmp(argv[word], faults[i].name) == 0)
                faults[i].commit();
    return 0;
}
