/* Keeping a server, which must have TCP, from the rest of the network. */
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/driver/contain/guards.h"

/* Takes `text`. */
static bool tell_kernel(const char *path, char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool ok = fd >= 0 && gf_file_send(fd, gf_bytes_of(text));
    if (fd >= 0)
        close(fd);
    free(text);
    return ok;
}

static bool enter_namespace(void)
{
    unsigned user = getuid(), group = getgid();
    if (unshare(CLONE_NEWNET) != 0 &&
        !(unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 &&
          tell_kernel("/proc/self/setgroups", gf_strdup("deny")) &&
          tell_kernel("/proc/self/uid_map", gf_format("%u %u 1", user, user)) &&
          tell_kernel("/proc/self/gid_map", gf_format("%u %u 1", group, group))))
        return false;
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool up = fd >= 0 && ioctl(fd, SIOCSIFFLAGS, &loopback) == 0;
    if (fd >= 0)
        close(fd);
    return up;
}

bool gf_contain_network(const gf_allowance *allow, gf_error *error)
{
    return gf_landlock_version() >= GF_LANDLOCK_PORTS || allow->network ||
           (allow->ports.count == 0 && enter_namespace()) ||
           gf_fail(
               error,
               "this kernel cannot keep the server to its own ports (Linux 6.7 can), and %s. "
               "Its tools will really be called: add --allow-network if they may reach the network",
               allow->ports.count > 0 ? "in a network namespace it would not reach --allow-port"
                                      : "gives no network namespace");
}
