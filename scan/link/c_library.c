/* The C library and POSIX. */
#include "scan/link/library.h"

const gf_library_model gf_c_library[] = {
    {GF_IR_GET, "getenv secure_getenv", "e0"},
    {GF_IR_GET, "geteuid getegid", "p"},
    {GF_IR_SET, "setenv", "e01"},
    {GF_IR_MERGE, "putenv", "e0"},
    {GF_IR_SET, "chdir fchdir seteuid setegid setfsuid", "p0"},
    {GF_IR_SET, "setreuid", "p1"},
    {GF_IR_COPY, "strdup", NULL},
    {GF_IR_LENGTH, "strlen strnlen", NULL},
    {GF_IR_IS_EMPTY, "TAILQ_EMPTY LIST_EMPTY SLIST_EMPTY STAILQ_EMPTY list_empty", NULL},
    {GF_IR_PATH, "realpath", NULL},
    {GF_IR_DIFFERS, "strcmp strcasecmp", NULL},
    {GF_IR_DIFFERS_WITHIN, "strncmp strncasecmp memcmp", NULL},
    {GF_IR_SUBSTRING, "strstr strcasestr", NULL},
    {GF_IR_FILL, "strcpy strncpy strlcpy memcpy snprintf sprintf asprintf", NULL},
    {GF_IR_LOG, "printf fprintf puts perror syslog", NULL},
    {GF_IR_COMPUTE, "free close fclose memset malloc calloc", NULL},
    {GF_IR_EXIT, "exit _exit abort", NULL},
    {GF_IR_FALLIBLE,
     "fopen open opendir stat getgrnam getgrgid getpwnam getpwuid getsockopt regcomp "
     "EVP_VerifyFinal",
     NULL},
    {GF_IR_ENVIRONMENT, "environ", NULL},
    {GF_IR_SPAWN, "system popen execv execvp execl execlp", NULL},
    {GF_IR_LAUNCH, "execve execvpe", "02"},
    {GF_IR_LAUNCH, "posix_spawn posix_spawnp", "15"},
    {GF_IR_FORK, "fork vfork", NULL},
    {GF_IR_THREAD, "pthread_create", NULL},
    {GF_IR_ONCE, "pthread_once call_once", NULL},
    {0},
};
