/* The front's log, on stderr. Each call writes one line, with control characters replaced. If
 * nobody reads the log, lines are dropped and counted, since the loop must not wait. */
#pragma once

#include <stdbool.h>

void log_only_faults(bool only_faults);

__attribute__((format(printf, 1, 2))) void log_event(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_fault(const char *format, ...);
