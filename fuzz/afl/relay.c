/* What afl-fuzz starts as its target. It hands the fork server's pipes and memory to the job, which
 * then serves afl-fuzz itself, with no process in between. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fuzz/afl/plan.h"

enum { FORK_SERVER_FD = 198 };

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : -1;
}

int main(void)
{
    const int pipes[] = {FORK_SERVER_FD, FORK_SERVER_FD + 1};
    gf_afl_link link = {number_in("__AFL_SHM_ID"), number_in("__AFL_SHM_FUZZ_ID"), getpid()};
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof pipes)];
    } control = {{CMSG_LEN(sizeof pipes), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), pipes, sizeof pipes);
    struct msghdr message = {.msg_iov = &(struct iovec){&link, sizeof link},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (sendmsg(GF_AFL_SOCKET, &message, 0) < 0)
        return 1;
    close(pipes[0]);
    close(pipes[1]);
    char byte = 0;
    return read(GF_AFL_SOCKET, &byte, 1) != 0; /* until the job goes away */
}
