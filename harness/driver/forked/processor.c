#include "harness/driver/forked/processor.h"

#include <sched.h>
#include <stdbool.h>

/* Global, as affinity is, and like it inherited by forks: so the jobs of one command agree on where
 * slot 0 is, while two commands are likely to differ. */
static struct {
    bool known, kept;
    cpu_set_t allowed;
    int first, processor;
    unsigned slot;
} self;

static void learn(void)
{
    if (!self.known && sched_getaffinity(0, sizeof self.allowed, &self.allowed) == 0) {
        self.first = sched_getcpu();
        self.known = self.first >= 0 && CPU_ISSET(self.first, &self.allowed);
    }
}

int gf_processor_keep(unsigned slot)
{
    if (self.kept && self.slot == slot)
        return self.processor;
    learn();
    if (!self.known)
        return -1;
    int processor = self.first;
    for (unsigned left = slot % (unsigned)CPU_COUNT(&self.allowed); left > 0;) {
        processor = (processor + 1) % CPU_SETSIZE;
        left -= CPU_ISSET(processor, &self.allowed) != 0;
    }
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(processor, &set);
    self.kept = true;
    self.slot = slot;
    return self.processor = sched_setaffinity(0, sizeof set, &set) == 0 ? processor : -1;
}

void gf_processor_release(void)
{
    learn();
    if (self.kept)
        sched_setaffinity(0, sizeof self.allowed, &self.allowed);
    self.kept = false;
}
