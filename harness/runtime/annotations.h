/* What ThreadSanitizer is told. These do nothing in a program without it.
 *
 * It sees our calls of libc, though not our own loads and stores. So the runtime works with its
 * accesses hidden, and shows them only around calls of the target. */
#ifndef GF_RUNTIME_ANNOTATIONS_H
#define GF_RUNTIME_ANNOTATIONS_H

/* Between `hide` and `show` the thread's accesses, or the order that its files and sockets imply,
 * go unnoticed. They nest. */
void gf_hide_accesses(void);
void gf_show_accesses(void);
void gf_hide_order(void);
void gf_show_order(void);
/* What came before a `publish` happens before what follows a later `observe` of the same key. */
void gf_order_publish(void *key);
void gf_order_observe(void *key);

#define GF_CALL_TARGET(...)                                                                        \
    do {                                                                                           \
        gf_show_accesses();                                                                        \
        __VA_ARGS__;                                                                               \
        gf_hide_accesses();                                                                        \
    } while (0)

#endif
