/* What the files of this folder share. */
#ifndef GF_ALARM_H
#define GF_ALARM_H

#include "harness/sanitizer/sanitizer.h"

void gf_frame_clear(gf_frame *frame);

#endif
