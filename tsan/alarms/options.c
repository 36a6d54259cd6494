#include "tsan/alarms/alarms.h"

/* By default TSan cuts a frame's module down to its last part, which no symbolizer could open. */
#define COMMON                                                                                     \
    "symbolize=0:color=never:stack_trace_format='    #%n %p (%m+%o)':handle_abort=1:"              \
    "handle_sigill=1:handle_sigtrap=1:allocator_may_return_null=1:"

const char *const *gf_sanitizer_variables(void)
{
    static const char *const variables[] = {
        /* Every page that the allocator holds makes each fork dearer. */
        "ASAN_OPTIONS=" COMMON "detect_leaks=0:quarantine_size_mb=8:malloc_context_size=12:"
        "detect_stack_use_after_return=0:detect_odr_violation=0:print_legend=0",
        "UBSAN_OPTIONS=" COMMON "print_stacktrace=1:report_error_type=1",
        /* With report_signal_unsafe, an abort() can deadlock in the report about its handler. */
        "TSAN_OPTIONS=" COMMON "report_signal_unsafe=0:report_thread_leaks=0:atexit_sleep_ms=0:"
        "second_deadlock_stack=1:die_after_fork=0",
        NULL,
    };
    return variables;
}
