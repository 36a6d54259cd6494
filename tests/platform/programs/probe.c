/* `probe ACTION ARGUMENT` tries one thing that containment guards, and prints how it went. */
#include <arpa/inet.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

static int reach_loopback(int type, const char *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(port, NULL, 10)),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int fd = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    return fd < 0 ? fd : connect(fd, (struct sockaddr *)&address, sizeof address);
}

static int tcp(const char *port)
{
    return reach_loopback(SOCK_STREAM, port);
}

static int udp(const char *port)
{
    return reach_loopback(SOCK_DGRAM, port);
}

static struct sockaddr_un address_of(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    return address;
}

static int reach_unix(const char *path)
{
    struct sockaddr_un address = address_of(path);
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address);
}

static int serve_unix(const char *path)
{
    struct sockaddr_un address = address_of(path);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) != 0 || listen(fd, 1) != 0)
        return -1;
    return reach_unix(path);
}

static int empty(const char *path)
{
    return truncate(path, 0);
}

static int signal_to(const char *pid)
{
    return kill((pid_t)strtol(pid, NULL, 10), SIGCONT);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*attempt)(const char *argument);
    } actions[] = {{"tcp", tcp},          {"udp", udp},        {"unix", reach_unix},
                   {"serve", serve_unix}, {"truncate", empty}, {"signal", signal_to}};
    for (size_t i = 0; argc == 3 && i < sizeof actions / sizeof actions[0]; i++)
        if (strcmp(argv[1], actions[i].name) == 0)
            printf("%s", actions[i].attempt(argv[2]) == 0 ? "done" : strerror(errno));
    return 0;
}
