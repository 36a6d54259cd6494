/* What to tell the user about the guards. */
#include "harness/driver/contain/guards.h"

#include "harness/driver/contain/contain.h"
#include <string.h>
#include <sys/personality.h>

#define ADDRESS_ADVICE                                                                             \
    "where vm.mmap_rnd_bits is over 28, the sanitizers of clang 17 and before then die or crash "  \
    "at random: lower it, or give a container --security-opt seccomp=unconfined"

static bool can_fix_addresses(void)
{
    unsigned long usual = (unsigned long)personality(0xffffffff);
    bool can = personality(usual | ADDR_NO_RANDOMIZE) >= 0;
    personality(usual);
    return can;
}

void gf_contain_gaps(gf_strings *warnings)
{
    int version = gf_landlock_version();
    if (version == 0)
        gf_strings_add(warnings, "this kernel has no Landlock, so the target can write outside its "
                                 "scratch folder");
    else if (version < GF_LANDLOCK_TRUNCATE)
        gf_strings_add(warnings, "this kernel's Landlock cannot stop truncate() outside the "
                                 "scratch folder (Linux 6.2 can)");
    if (version < GF_LANDLOCK_PORTS)
        gf_strings_add(warnings, "this kernel cannot tell ports apart, so allowing one allows all "
                                 "of TCP (Linux 6.7 can)");
    if (version < GF_LANDLOCK_UNIX)
        gf_strings_add(warnings, "this kernel cannot keep the target from Unix sockets outside its "
                                 "scratch folder, such as Docker's");
    if (!can_fix_addresses())
        gf_strings_add(warnings,
                       "address randomisation cannot be turned off here; " ADDRESS_ADVICE);
    if (!gf_sockets_can_filter())
        gf_strings_add(warnings, "this kernel has no seccomp filters, so the target can use the "
                                 "network");
}

#define OR_ALLOW ", or with that key in grantfence.yml, or `allow` in the policy"
#define PORT_HINT                                                                                  \
    "the target has no network: let it reach a loopback service with --allow-port PORT" OR_ALLOW
#define WRITE_HINT                                                                                 \
    "the target can write only in its scratch folder: add another with --allow-write "             \
    "FOLDER" OR_ALLOW
#define ENV_HINT                                                                                   \
    "the target starts with a clean environment: pass it a variable with --allow-env "             \
    "NAME" OR_ALLOW

const char *gf_contain_hint(const char *output)
{
    static const struct {
        const char *sign, *context, *hint;
    } rows[] = {
        {"Network is down", "", PORT_HINT},
        {"failure in name resolution", "", PORT_HINT},
        {"Permission denied: '", "", WRITE_HINT}, /* Python names the file */
        {"Permission denied", "connect", PORT_HINT},
        {"Permission denied", "bind", PORT_HINT},
        {"Permission denied", "", WRITE_HINT},
        {"readonly database", "", WRITE_HINT},
        {"KeyError", "environ", ENV_HINT},
        {"unexpected memory mapping", "", "addresses are random here; " ADDRESS_ADVICE},
        {"environment variable", "", ENV_HINT},
    };
    for (size_t i = 0; output != NULL && i < GF_COUNT(rows); i++)
        if (strcasestr(output, rows[i].sign) && strcasestr(output, rows[i].context))
            return rows[i].hint;
    return NULL;
}
