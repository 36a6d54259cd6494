/* The wire formats. Each is a file here, and a row of table.h. */
#ifndef GF_WIRE_WIRES_H
#define GF_WIRE_WIRES_H

#include "harness/model/wire.h"

#define GF_ROW(name) extern const gf_wire gf_wire_##name;
#include "harness/wire/table.h"
#undef GF_ROW

/* A transport that no format names is the adapter's own, and is handed values. */
gf_wire_finder gf_wire_find;

#endif
