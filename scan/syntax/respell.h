/* Idioms of C that need the preprocessor, spelled so that the grammar can read them. */
#ifndef GF_RESPELL_H
#define GF_RESPELL_H

/* Changes `source` in place. Every other token keeps its offset. */
void gf_respell_c(char *source);

#endif
