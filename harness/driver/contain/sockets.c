/* seccomp: which kinds of socket a worker may open. Landlock's ports cover only TCP. */
#include "harness/driver/contain/guards.h"

#include "harness/driver/contain/contain.h"
#include <errno.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

/* "Network is down" tells the user, and gf_contain_hint(), more than "Permission denied" would. */
#define DENY SCMP_ACT_ERRNO(ENETDOWN)

enum { TYPE_MASK = 0xf }; /* the bits above it are SOCK_NONBLOCK and SOCK_CLOEXEC */

bool gf_sockets_can_filter(void)
{
    /* A kernel that takes filters gets as far as looking for this one. */
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL, 0, 0) < 0 && errno == EFAULT;
}

/* These return 0 or a negative errno, as libseccomp does. */
static int deny_all_but_tcp(scmp_filter_ctx filter, int family)
{
    struct scmp_arg_cmp in_family = SCMP_A0_32(SCMP_CMP_EQ, family, 0);
    /* The protocols that stream without being TCP (SCTP, MPTCP) have higher numbers. */
    int status = seccomp_rule_add(filter, DENY, SCMP_SYS(socket), 2, in_family,
                                  SCMP_A2_32(SCMP_CMP_GT, IPPROTO_TCP, 0));
    for (int type = 0; status == 0 && type <= TYPE_MASK; type++)
        if (type != SOCK_STREAM)
            status = seccomp_rule_add(filter, DENY, SCMP_SYS(socket), 2, in_family,
                                      SCMP_A1_32(SCMP_CMP_MASKED_EQ, TYPE_MASK, type));
    return status;
}

static int add_rules(scmp_filter_ctx filter, const gf_allowance *allow)
{
    /* A ring opens sockets with no system call to filter. Its users fall back on ENOSYS. */
    int status = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0);
    if (status == 0)
        status = seccomp_rule_add(filter, DENY, SCMP_SYS(socket), 1,
                                  SCMP_A0_32(SCMP_CMP_GT, AF_INET6, 0));
    for (int family = 0; status == 0 && family <= AF_INET6; family++) {
        if (allow->ports.count > 0 && (family == AF_INET || family == AF_INET6))
            status = deny_all_but_tcp(filter, family);
        else if (family != AF_UNIX)
            status = seccomp_rule_add(filter, DENY, SCMP_SYS(socket), 1,
                                      SCMP_A0_32(SCMP_CMP_EQ, family, 0));
    }
    return status;
}

bool gf_sockets_prepare(const gf_allowance *allow, scmp_filter_ctx *filter, gf_error *error)
{
    *filter = NULL;
    if (!gf_sockets_can_filter())
        return true;
    *filter = seccomp_init(SCMP_ACT_ALLOW);
    int status = *filter ? add_rules(*filter, allow) : -ENOMEM;
    return status == 0 || gf_fail(error, "cannot make a seccomp filter: %s", strerror(-status));
}
