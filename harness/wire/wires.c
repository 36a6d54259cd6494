#include "harness/wire/wires.h"

#include <string.h>

static const gf_wire *const wires[] = {
#define GF_ROW(name) &gf_wire_##name,
#include "harness/wire/table.h"
#undef GF_ROW
};

const gf_wire *gf_wire_find(const char *transport)
{
    static const gf_wire values = {0};
    for (size_t i = 0; i < GF_COUNT(wires); i++)
        if (strcmp(wires[i]->transport, transport) == 0)
            return wires[i];
    return &values;
}
