#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

typedef struct destination {
    const gf_report_format *format;
    const char *path;
} destination;

typedef struct destinations {
    GF_ARRAY(destination) files;
    const gf_report_format *printed; /* on standard output; NULL for the usual text */
    const gf_report_format *crowded; /* a second format with nowhere else to go */
} destinations;

static void add_destination(destinations *all, const gf_report_format *format, const char *path)
{
    if (path != NULL && strcmp(path, "-") != 0 && strcmp(path, "/dev/stdout") != 0)
        GF_PUSH(&all->files, (destination){format, path});
    else if (all->printed == NULL || all->printed == format)
        all->printed = format;
    else
        all->crowded = format;
}

static bool has_file(const destinations *all, const gf_report_format *format)
{
    for (size_t i = 0; i < all->files.count; i++)
        if (all->files.items[i].format == format)
            return true;
    return false;
}

/* As many formats as files pair up in order. Otherwise each file's name gives its format. */
static destinations find_destinations(const gf_options *options)
{
    const gf_strings *formats = &options->formats, *outputs = &options->outputs;
    bool paired = formats->count == outputs->count;
    destinations all = {0};
    for (size_t i = 0; i < outputs->count; i++) {
        const char *path = outputs->items[i];
        add_destination(&all, paired ? gf_format_find(formats->items[i]) : gf_format_of(path),
                        path);
    }
    for (size_t i = 0; !paired && i < formats->count; i++)
        if (!has_file(&all, gf_format_find(formats->items[i])))
            add_destination(&all, gf_format_find(formats->items[i]), NULL);
    return all;
}

static bool check_writable(const char *path, gf_error *error)
{
    if (gf_path_is_folder(path) || path[strlen(path) - 1] == '/')
        return gf_fail(error, "--output: %s is a folder; name a file in it", path);
    if (access(path, W_OK) == 0)
        return true;
    const char *slash = strrchr(path, '/');
    char *folder = gf_format("%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    bool ok =
        gf_folder_make(folder, error) &&
        (access(folder, W_OK) == 0 || gf_fail(error, "cannot write %s: %s", path, strerror(errno)));
    free(folder);
    return ok || gf_fail_within(error, "--output");
}

bool gf_output_check(const gf_options *options, gf_error *error)
{
    destinations all = find_destinations(options);
    bool ok = all.crowded == NULL ||
              gf_fail(error, "%s and %s cannot both go to standard output; give one an --output",
                      all.printed->name, all.crowded->name);
    for (size_t i = 0; ok && i < all.files.count; i++) {
        const char *path = all.files.items[i].path;
        ok = check_writable(path, error);
        for (size_t j = 0; ok && j < i; j++)
            if (strcmp(all.files.items[j].path, path) == 0)
                ok = gf_fail(error, "--output: %s is named twice", path);
    }
    free(all.files.items);
    return ok;
}

/* A device, a pipe or a link is written through: a rename would replace it. */
static bool write_file(const char *path, gf_bytes contents, gf_error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        return gf_file_write(path, contents, error);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool ok = (fd >= 0 && gf_file_send(fd, contents)) ||
              gf_fail(error, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return ok;
}

static void write_files(const destinations *all, gf_report *report)
{
    for (size_t i = 0; i < all->files.count; i++) {
        gf_text text = {0};
        gf_error error;
        all->files.items[i].format->write(&text, report, &(gf_style){0});
        if (!write_file(all->files.items[i].path, gf_text_bytes(&text), &error))
            gf_strings_add(&report->errors, error.message);
        gf_text_clear(&text);
    }
}

static void print_report(const gf_report_format *format, const gf_style *style, gf_report *report)
{
    gf_text text = {0};
    format->write(&text, report, style);
    fflush(stdout);
    if (!gf_file_send(STDOUT_FILENO, gf_text_bytes(&text)) && errno != EPIPE) {
        gf_error error;
        gf_fail(&error, "cannot write to standard output: %s", strerror(errno));
        gf_strings_add(&report->errors, error.message);
    }
    gf_text_clear(&text);
}

void gf_output_deliver(const gf_options *options, gf_report *report)
{
    destinations all = find_destinations(options);
    gf_style style = gf_output_style(options);
    size_t errors = report->errors.count;
    write_files(&all, report);
    print_report(all.printed ? all.printed : gf_format_find("text"), &style, report);
    /* The files that could be written must not say that all went well. */
    if (report->errors.count > errors)
        write_files(&all, report);
    for (size_t i = 0; i < report->errors.count; i++)
        gf_output_complain(report->errors.items[i]);
    free(all.files.items);
}

gf_style gf_output_style(const gf_options *options)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return (gf_style){
        .colour = isatty(STDOUT_FILENO) && (no_colour == NULL || *no_colour == '\0') &&
                  terminal != NULL && strcmp(terminal, "dumb") != 0,
        .brief = options->quiet,
        .errors_elsewhere = true,
    };
}

void gf_output_complain(const char *message)
{
    gf_text text = {0};
    gf_text_add(&text, "grantfence: ");
    gf_write_indented(&text, message, "  ");
    fputs(text.data, stderr);
    gf_text_clear(&text);
}
