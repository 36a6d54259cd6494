/* `write-pages MANUAL COMPLETION` is run by the build. */
#include <stdio.h>

#include "base/file.h"
#include "base/nearest.h"
#include "packaging/pages.h"

void gf_pages_list_options(gf_text *text, const gf_command *command, const char *separator)
{
    for (const gf_option *option = gf_option_table; option->name != NULL; option++)
        if (gf_words_have(command->options, option->name))
            gf_text_printf(text, "%s--%s", separator, option->name);
}

static bool save(const char *path, void (*write_page)(gf_text *), gf_error *error)
{
    gf_text text = {0};
    write_page(&text);
    bool ok = gf_file_write(path, gf_text_bytes(&text), error);
    gf_text_clear(&text);
    return ok;
}

int main(int argc, char **argv)
{
    gf_error error = {"usage: write-pages MANUAL COMPLETION"};
    if (argc == 3 && save(argv[1], gf_manual_write, &error) &&
        save(argv[2], gf_completion_write, &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 2;
}
