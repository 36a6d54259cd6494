/* Stands for a program that a server starts. It records what it is given, and prints the mark of a
 * result. It is started through a link in the scratch folder, which has the program's name. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "harness/driver/mcp/recorders.h"

enum { INPUT_WAIT_MS = 20, INPUT_MAX = 1 << 16, MARK_DIGITS = 9 };

static void add_words(gf_text *line, char *const *words)
{
    for (; *words != NULL; words++) {
        gf_text_escape(line, gf_bytes_of(*words));
        gf_text_add(line, words[1] != NULL ? " " : "");
    }
}

/* Its parent may leave the input open, and never write to it. */
static void add_input(gf_text *line, const char *folder)
{
    struct stat about = {0};
    char chunk[1 << 12],
        *flag = gf_format("%s/" GF_MCP_INPUT_FLAG "%ju", folder,
                          fstat(STDIN_FILENO, &about) == 0 ? (uintmax_t)about.st_ino : 0);
    ssize_t size = 0;
    while (access(flag, F_OK) != 0 &&
           poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, INPUT_WAIT_MS) > 0 &&
           (size = read(STDIN_FILENO, chunk, sizeof chunk)) > 0)
        gf_text_escape(line, (gf_bytes){chunk, line->size < INPUT_MAX ? (size_t)size : 0});
    free(flag);
}

int main(int count, char **words)
{
    const char *link = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    char *folder = gf_path_folder(link), *path = gf_format("%s/../" GF_MCP_STUB_LOG, folder);
    gf_text line = {0};
    gf_text_printf(&line, "%s\t", basename(link));
    add_words(&line, words + (count > 0));
    gf_text_add(&line, "\t");
    char *here = getcwd(NULL, 0);
    gf_text_add(&line, "in ");
    gf_text_escape(&line, gf_bytes_of(here ? here : ""));
    gf_text_add(&line, " ");
    free(here);
    add_input(&line, folder);
    const char *mark = strstr(line.data, "gfm");
    printf("{\"result\": \"gfr%.*s\"}\n", MARK_DIGITS, mark != NULL ? mark + strlen("gfm") : "");
    gf_text_add(&line, "\t");
    add_words(&line, environ);
    gf_text_add(&line, "\n");
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    bool ok = fd >= 0 && gf_file_send(fd, gf_text_bytes(&line));
    gf_text_clear(&line);
    free(path);
    free(folder);
    return ok ? 0 : 1;
}
