/* What policies and reproducers call each enumeration's values, in its order. A NULL ends each. */
#ifndef GF_MODEL_WORDS_H
#define GF_MODEL_WORDS_H

extern const char *const gf_grant_words[];
extern const char *const gf_token_words[];
extern const char *const gf_framing_words[];
extern const char *const gf_injection_words[];
extern const char *const gf_route_words[];

extern const char *const gf_escape_words[];
extern const char *const gf_pretence_words[];
extern const char *const gf_answer_words[];
extern const char *const gf_form_words[];
extern const char *const gf_fresh_words[];
extern const char *const gf_likeness_words[];

#endif
