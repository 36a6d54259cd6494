/* Keeping a job and its runners to one processor. They take turns, and waking a thread on the same
 * processor is several times cheaper than on another. */
#ifndef GF_DRIVER_FORKED_PROCESSOR_H
#define GF_DRIVER_FORKED_PROCESSOR_H

/* Keeps the calling thread to the slot's processor, and returns that; -1 if it cannot. */
int gf_processor_keep(unsigned slot);
/* Lets it run wherever it could before. */
void gf_processor_release(void);

#endif
