/* The parts of a request that try a scope, an identity or an approval. */
#ifndef GF_MODEL_FIELDS_GUARDS_H
#define GF_MODEL_FIELDS_GUARDS_H

#include "harness/model/field.h"

/* The request's tool is already read. */
GF_MUST_USE bool gf_guards_read(gf_document_reader *in, const json_t *object,
                                gf_step_request *request);
void gf_guards_write(json_t *object, const gf_step_request *request, const gf_policy *policy);
void gf_guards_encode(gf_text *out, const gf_step_request *request);
void gf_guards_decode(gf_decoder *in, gf_step_request *request);
void gf_guards_fit(gf_step_request *request, const gf_policy *policy);
void gf_guards_describe(gf_text *text, const gf_step *step, const gf_step_request *request,
                        const gf_policy *policy);

#endif
