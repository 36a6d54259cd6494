/* A server's process, in its containment. It and all that it starts end when their owner does. */
#ifndef GF_HARNESS_DRIVER_MCP_PROCESS_H
#define GF_HARNESS_DRIVER_MCP_PROCESS_H

#include <sys/types.h>

#include "base/text.h"
#include "harness/driver/contain/contain.h"

typedef struct gf_mcp_process {
    pid_t keeper;
    int lifeline; /* the keeper ends the server when this closes, and sends its status on it */
    int input, replies; /* of a stdio server; else -1 */
    int output;
    uintmax_t input_inode; /* of the server's end */
    bool ended;
    int status;
    gf_text printed; /* the last of its output */
} gf_mcp_process;

/* `launch` needs no descriptors. A program that cannot be run ends at once, and prints why. */
gf_mcp_process *gf_mcp_process_start(gf_launch launch, bool stdio, gf_error *error);
/* Takes its output and its status, without waiting. */
void gf_mcp_process_attend(gf_mcp_process *process, bool verbose);
void gf_mcp_process_note(gf_mcp_process *process, const char *bytes, size_t size);
/* Takes NULL. */
void gf_mcp_process_stop(gf_mcp_process *process);

#endif
