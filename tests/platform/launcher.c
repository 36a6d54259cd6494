#include "tests/platform/launcher.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/scratch.h"
#include "harness/driver/contain/contain.h"

outcome run_contained(gf_launch launch)
{
    outcome result = {.status = -1};
    gf_error error;
    char *scratch = gf_scratch_make(&error);
    launch.scratch = scratch;
    launch.output = memfd_create("output", MFD_CLOEXEC);
    pid_t pid = scratch ? gf_contain_spawn(&launch, &error) : -1;
    if (pid < 0)
        snprintf(result.text, sizeof result.text, "%s", error.message);
    else if (waitpid(pid, &result.status, 0) < 0 ||
             pread(launch.output, result.text, sizeof result.text - 1, 0) < 0)
        abort();
    close(launch.output);
    if (scratch != NULL)
        gf_folder_remove(scratch);
    free(scratch);
    return result;
}
