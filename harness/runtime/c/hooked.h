/* The calls that a C target makes through the host. The linker turns each NAME into __wrap_NAME.
 * pthread_create cannot be among them: libgcc has a __wrap_ for it, which would be linked in. */
#ifndef GF_RUNTIME_C_HOOKED_H
#define GF_RUNTIME_C_HOOKED_H

/* clang-format off */
#define GF_HOOKED_LOCKS(X)                                                                         \
    X(pthread_mutex_lock) X(pthread_mutex_trylock) X(pthread_mutex_timedlock)                      \
    X(pthread_mutex_unlock)                                                                        \
    X(pthread_rwlock_rdlock) X(pthread_rwlock_tryrdlock) X(pthread_rwlock_timedrdlock)             \
    X(pthread_rwlock_wrlock) X(pthread_rwlock_trywrlock) X(pthread_rwlock_timedwrlock)             \
    X(pthread_rwlock_unlock)                                                                       \
    X(pthread_spin_lock) X(pthread_spin_trylock) X(pthread_spin_unlock)                            \
    X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_signal)                          \
    X(pthread_cond_broadcast)                                                                      \
    X(sem_wait) X(sem_post) X(pthread_once)                                                        \
    X(pthread_mutex_clocklock) X(pthread_rwlock_clockrdlock) X(pthread_rwlock_clockwrlock)         \
    X(sem_clockwait)                                                                               \
    X(mtx_init) X(mtx_destroy) X(mtx_lock) X(mtx_trylock) X(mtx_timedlock) X(mtx_unlock)           \
    X(cnd_wait) X(cnd_timedwait) X(cnd_signal) X(cnd_broadcast) X(call_once)                       \
    X(thrd_create) X(thrd_join) X(thrd_detach)

#define GF_HOOKED_CLOCKS(X)                                                                        \
    X(time) X(gettimeofday) X(clock_gettime) X(timespec_get)                                       \
    X(clock_nanosleep) X(timerfd_settime) X(timer_settime) X(sem_timedwait)                        \
    X(pthread_cond_clockwait) X(pthread_timedjoin_np) X(mq_timedsend) X(mq_timedreceive)

/* std::chrono's clocks. Each row is X(name, clock). */
#define GF_HOOKED_CHRONO(X)                                                                        \
    X(_ZNSt6chrono3_V212steady_clock3nowEv, CLOCK_MONOTONIC)                                       \
    X(_ZNSt6chrono3_V212system_clock3nowEv, CLOCK_REALTIME)

/* The last three are what clang 15 and later make of the first three. */
#define GF_HOOKED_LIBC(X)                                                                          \
    X(memcpy) X(memmove) X(memset) X(memcmp) X(strcpy) X(stpcpy) X(strncpy) X(strcat) X(strncat)   \
    X(strcmp) X(strncmp) X(strlen) X(strstr) X(strdup) X(strndup)                                  \
    X(sprintf) X(snprintf) X(vsnprintf)                                                            \
    X(getenv) X(secure_getenv) X(setenv) X(unsetenv) X(putenv)                                     \
    X(__tsan_memcpy) X(__tsan_memmove) X(__tsan_memset)

/* These go through the host of the "fuzz" variant, which records their operands. */
#define GF_HOOKED_COMPARISONS(X)                                                                   \
    X(strcmp) X(strcasecmp) X(strncmp) X(strncasecmp) X(memcmp) X(strstr) X(strcasestr) X(memmem)  \
    X(strchr) X(strrchr) X(memchr) X(memrchr) X(strspn) X(strcspn) X(strpbrk)                      \
    X(strtok) X(strtok_r) X(strsep)

/* Around the first use of a static variable in a C++ function. */
#define GF_HOOKED_GUARDS(X) X(__cxa_guard_acquire) X(__cxa_guard_release) X(__cxa_guard_abort)

/* Only in a target with plugins. */
#define GF_HOOKED_LOADER(X) X(dlopen) X(dlsym) X(dlclose) X(dlerror)

/* ThreadSanitizer's own calls mark just the loads and stores that another thread could see.
 * Each row is X(name, size, kind). */
#define GF_HOOKED_SIZES(X, prefix, kind)                                                           \
    X(prefix##2, 2, kind) X(prefix##4, 4, kind) X(prefix##8, 8, kind) X(prefix##16, 16, kind)
#define GF_HOOKED_ACCESSES(X)                                                                      \
    X(__tsan_read1, 1, READ) GF_HOOKED_SIZES(X, __tsan_read, READ)                                 \
    X(__tsan_write1, 1, WRITE) GF_HOOKED_SIZES(X, __tsan_write, WRITE)                             \
    GF_HOOKED_SIZES(X, __tsan_unaligned_read, READ)                                                \
    GF_HOOKED_SIZES(X, __tsan_unaligned_write, WRITE)

/* Each row is X(name, bits, shape). */
#define GF_HOOKED_ATOMICS_OF(X, bits)                                                              \
    X(__tsan_atomic##bits##_load, bits, LOAD) X(__tsan_atomic##bits##_store, bits, STORE)          \
    X(__tsan_atomic##bits##_exchange, bits, UPDATE)                                                \
    X(__tsan_atomic##bits##_fetch_add, bits, UPDATE)                                               \
    X(__tsan_atomic##bits##_fetch_sub, bits, UPDATE)                                               \
    X(__tsan_atomic##bits##_fetch_and, bits, UPDATE)                                               \
    X(__tsan_atomic##bits##_fetch_or, bits, UPDATE)                                                \
    X(__tsan_atomic##bits##_fetch_xor, bits, UPDATE)                                               \
    X(__tsan_atomic##bits##_compare_exchange_val, bits, SWAP)
#define GF_HOOKED_ATOMICS(X)                                                                       \
    GF_HOOKED_ATOMICS_OF(X, 8) GF_HOOKED_ATOMICS_OF(X, 16)                                         \
    GF_HOOKED_ATOMICS_OF(X, 32) GF_HOOKED_ATOMICS_OF(X, 64)
/* clang-format on */

#endif
