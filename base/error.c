#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool gf_fail(gf_error *error, const char *format, ...)
{
    gf_error made; /* an argument may be the earlier message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.message, sizeof made.message, format, arguments);
    va_end(arguments);
    *error = made;
    return false;
}

bool gf_fail_within(gf_error *error, const char *format, ...)
{
    char place[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return gf_fail(error, "%s: %s", place, error->message);
}
