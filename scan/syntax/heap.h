/* tree-sitter's memory. A parse makes a great many small blocks, and each thread drops its own at
 * once, which is faster than freeing a tree node by node. */
#ifndef GF_HEAP_H
#define GF_HEAP_H

/* Call it before tree-sitter first allocates. */
void gf_heap_install(void);
/* Frees all that tree-sitter has allocated on this thread. */
void gf_heap_clear(void);

#endif
