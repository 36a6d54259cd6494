#include "fuzz/afl.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/afl/plan.h"
#include "fuzz/afl_start.h"
#include "fuzz/guide/guide.h"

/* The fork server's greeting, as AFL++ has defined it since 2.63. */
#define HAS_OPTIONS UINT32_C(0x80000001)
#define HAS_MAP_SIZE UINT32_C(0x40000000)
#define READS_SHARED_INPUT UINT32_C(0x01000000)

enum { COMMANDS, ANSWERS, POLL_MS = 100 };

typedef struct shared_input {
    uint32_t size;
    char data[];
} shared_input;

typedef struct server {
    gf_guide guide;
    int socket, pipes[2];
    gf_afl_link link;
    uint8_t *map;
    const shared_input *input;
    /* afl-fuzz runs each input that it keeps several times more, to see whether it is steady. */
    gf_text last_input;
    uint8_t *last_map;
} server;

static bool receive_link(server *self)
{
    struct pollfd ready = {self->socket, POLLIN, 0};
    while (poll(&ready, 1, POLL_MS) <= 0)
        if (gf_search_is_over(self->guide.feedback.search))
            return false;
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof self->pipes)];
    } control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&self->link, sizeof self->link},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    if (recvmsg(self->socket, &message, MSG_CMSG_CLOEXEC) != sizeof self->link ||
        control.header.cmsg_len != CMSG_LEN(sizeof self->pipes))
        return false;
    memcpy(self->pipes, CMSG_DATA(&control.header), sizeof self->pipes);
    return true;
}

/* Marks it for removal too, or it would outlive an afl-fuzz that is killed. */
static void *attach(int id, size_t least)
{
    struct shmid_ds status;
    void *memory =
        shmctl(id, IPC_STAT, &status) == 0 && status.shm_segsz >= least ? shmat(id, NULL, 0) : NULL;
    shmctl(id, IPC_RMID, NULL);
    return (intptr_t)memory == -1 ? NULL : memory;
}

static bool hear(const server *self)
{
    uint32_t word = 0;
    ssize_t got = 0;
    do
        got = read(self->pipes[COMMANDS], &word, sizeof word);
    while (got < 0 && errno == EINTR);
    return got == sizeof word;
}

static bool greet(server *self)
{
    self->map = attach(self->link.map, self->guide.feedback.size);
    self->input = attach(self->link.input, sizeof *self->input);
    uint32_t greeting = HAS_OPTIONS | HAS_MAP_SIZE | READS_SHARED_INPUT |
                        (uint32_t)(self->guide.feedback.size - 1) << 1;
    return self->map != NULL && self->input != NULL &&
           write(self->pipes[ANSWERS], &greeting, sizeof greeting) == sizeof greeting && hear(self);
}

static bool serve_run(server *self)
{
    if (!hear(self))
        return false;
    gf_bytes input = {self->input->data, self->input->size};
    if (!gf_bytes_equal(input, gf_text_bytes(&self->last_input))) {
        self->last_input.size = 0;
        gf_text_append(&self->last_input, input.data, input.size);
        gf_guide_run(&self->guide, gf_text_bytes(&self->last_input), self->last_map);
    }
    memcpy(self->map, self->last_map, self->guide.feedback.size);
    /* The run's process and its status in one write, which saves two switches of process. */
    const int32_t answer[] = {self->link.pid, 0};
    return write(self->pipes[ANSWERS], answer, sizeof answer) == sizeof answer;
}

static bool serve(server *self, gf_error *error)
{
    gf_search *search = self->guide.feedback.search;
    if (!receive_link(self) || !greet(self))
        return gf_search_is_over(search) || gf_afl_blame(search, "did not start", error);
    while (!gf_search_is_over(search))
        if (!serve_run(self))
            return gf_search_is_over(search) || gf_afl_blame(search, "stopped early", error);
    return true;
}

static void release(server *self)
{
    close(self->socket);
    close(self->pipes[COMMANDS]);
    close(self->pipes[ANSWERS]);
    if (self->map != NULL)
        shmdt(self->map);
    if (self->input != NULL)
        shmdt(self->input);
    gf_text_clear(&self->last_input);
    free(self->last_map);
    gf_guide_clear(&self->guide);
}

void gf_afl_run(gf_search *search)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        gf_search_fail(search, strerror(errno));
        return;
    }
    signal(SIGPIPE, SIG_IGN);
    gf_error error;
    server self = {.socket = ends[0], .pipes = {-1, -1}};
    gf_guide_start(&self.guide, search, "AFL++");
    self.last_map = gf_alloc(self.guide.feedback.size, 1);
    bool wanted = !gf_search_is_over(search);
    pid_t afl = wanted ? gf_afl_start(search, self.guide.feedback.size, ends[1], &error) : -1;
    close(ends[1]);
    if (wanted && (afl < 0 || !serve(&self, &error)))
        gf_search_fail(search, error.message);
    /* Until its memory is marked for removal, afl-fuzz must be left to remove it. */
    int ending = self.map != NULL ? SIGKILL : SIGTERM;
    release(&self);
    if (afl > 0) {
        kill(afl, ending);
        waitpid(afl, NULL, 0);
    }
}
