/* One line an event, on standard error, from any thread. The subject says who speaks, as in
 * "table blacklist". No key, value or secret may be passed. */
#pragma once

enum log_level { LEVEL_DEBUG, LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR };
enum log_format { LOG_AS_TEXT, LOG_AS_JSON };

__attribute__((format(printf, 3, 4))) void log_event(enum log_level level, const char *subject,
                                                     const char *format, ...);

#define log_debug(...) log_event(LEVEL_DEBUG, __VA_ARGS__)
#define log_info(...) log_event(LEVEL_INFO, __VA_ARGS__)
#define log_warning(...) log_event(LEVEL_WARNING, __VA_ARGS__)
#define log_error(...) log_event(LEVEL_ERROR, __VA_ARGS__)
