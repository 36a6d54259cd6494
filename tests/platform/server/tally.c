#include "server.h"

static _Thread_local long total;
volatile int overflows;

void tally(const int *amounts, size_t count)
{
    total += amounts[0] * 2;
    total += amounts[count - 1] << 1;
    if (total < 0)
        overflows++;
}
