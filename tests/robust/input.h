/* What the fuzz targets of our own readers share. */
#ifndef GF_TEST_INPUT_H
#define GF_TEST_INPUT_H

#include <assert.h>

#include "base/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes the input to `name` in the working folder, and returns `name`. */
const char *input_file(const char *name, const uint8_t *data, size_t size);
/* Writes `report` in every format, and clears it. */
void render_report(gf_report *report);

#endif
