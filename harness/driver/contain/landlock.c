/* Landlock: where a worker may write, which TCP ports it may use, and whom it may signal. */
#include "harness/driver/contain/guards.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

/* The kernel that runs us may be newer than the header that we were built with. */
enum {
    FS_REFER = 1 << 13,
    FS_TRUNCATE = 1 << 14,
    FS_RESOLVE_UNIX = 1 << 16,
    NET_BIND_AND_CONNECT = 3,
    SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 3,
    RULE_NET_PORT = 2,
    FILE_RIGHTS = LANDLOCK_ACCESS_FS_WRITE_FILE | FS_TRUNCATE | FS_RESOLVE_UNIX,
};

typedef struct ruleset_attributes {
    uint64_t files, network, scopes;
} ruleset_attributes;

typedef struct port_rule {
    uint64_t rights, port;
} port_rule;

int gf_landlock_version(void)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version < 0 ? 0 : (int)version;
}

static ruleset_attributes handled_by(int version)
{
    return (ruleset_attributes){
        .files = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                 LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
                 LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
                 LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                 LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM |
                 (version >= GF_LANDLOCK_REFER ? FS_REFER : 0) |
                 (version >= GF_LANDLOCK_TRUNCATE ? FS_TRUNCATE : 0) |
                 (version >= GF_LANDLOCK_UNIX ? FS_RESOLVE_UNIX : 0),
        .network = version >= GF_LANDLOCK_PORTS ? NET_BIND_AND_CONNECT : 0,
        .scopes = version >= GF_LANDLOCK_SCOPES ? SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS : 0,
    };
}

/* With no `ruleset`, this and allow_port() only check the setting. */
static bool allow_path(int ruleset, const char *path, uint64_t rights, gf_error *error)
{
    struct landlock_path_beneath_attr rule = {
        .allowed_access = gf_path_is_folder(path) ? rights : rights & FILE_RIGHTS,
        .parent_fd = open(path, O_PATH | O_CLOEXEC),
    };
    bool ok = rule.parent_fd >= 0 &&
              (ruleset < 0 ||
               syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0);
    if (!ok)
        gf_fail(error, "cannot allow writes to %s: %s", path, strerror(errno));
    if (rule.parent_fd >= 0)
        close(rule.parent_fd);
    return ok;
}

static bool allow_port(int ruleset, const char *text, gf_error *error)
{
    port_rule rule = {NET_BIND_AND_CONNECT, strtoull(text, NULL, 10)};
    if (text[strspn(text, "0123456789")] != '\0' || rule.port == 0 || rule.port > UINT16_MAX)
        return gf_fail(error, "cannot allow the port \"%s\": give a number from 1 to 65535", text);
    return ruleset < 0 || syscall(SYS_landlock_add_rule, ruleset, RULE_NET_PORT, &rule, 0) == 0 ||
           gf_fail(error, "cannot allow the port %s: %s", text, strerror(errno));
}

static bool add_rules(int ruleset, ruleset_attributes handled, const char *scratch,
                      const gf_allowance *allow, gf_error *error)
{
    static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random",
                                          "/dev/urandom"};
    bool ok = allow_path(ruleset, scratch, handled.files, error);
    for (size_t i = 0; ok && i < GF_COUNT(devices); i++)
        ok = access(devices[i], F_OK) != 0 || allow_path(ruleset, devices[i], handled.files, error);
    for (size_t i = 0; ok && i < allow->write.count; i++)
        ok = allow_path(ruleset, allow->write.items[i], handled.files, error);
    for (size_t i = 0; ok && i < allow->ports.count; i++)
        ok = allow_port(handled.network ? ruleset : -1, allow->ports.items[i], error);
    return ok;
}

bool gf_landlock_prepare(const char *scratch, const gf_allowance *allow, int *ruleset,
                         gf_error *error)
{
    int version = gf_landlock_version();
    ruleset_attributes handled = handled_by(version);
    *ruleset =
        version == 0 ? -1 : (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (version > 0 && *ruleset < 0)
        return gf_fail(error, "cannot make a Landlock ruleset: %s", strerror(errno));
    return add_rules(*ruleset, handled, scratch, allow, error);
}

bool gf_landlock_enter(int ruleset)
{
    return ruleset < 0 || syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}
