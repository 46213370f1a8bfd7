/* One line an event, on standard error, from any thread. The subject says who speaks, as in
 * "table blacklist". No key, value or secret may be passed. */
#pragma once

#include <stdint.h>

enum log_level { LEVEL_DEBUG, LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR };
enum log_format { LOG_AS_TEXT, LOG_AS_JSON };

/* By level, and ended by null. */
extern const char *const log_level_names[];

/* Call it before any thread starts. Until then, lines from LEVEL_INFO up are written as text. */
void log_configure(enum log_level least, enum log_format format);

/* An event that repeats often is held back for the rest of its minute. */
[[gnu::format(printf, 3, 4)]] void log_event(enum log_level level, const char *subject,
                                             const char *format, ...);

#define log_debug(...) log_event(LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_event(LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_event(LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_event(LEVEL_ERROR, __VA_ARGS__)

/* For each event held back whose minute has ended by then, on the steady clock, writes the last
 * one with their count. */
void log_release(int64_t now_ms);
