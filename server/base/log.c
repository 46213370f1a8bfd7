#include "base/log.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "base/iso8601.h"
#include "base/memory.h"
#include "base/utf8.h"

#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

/* Of events that are alike, a burst is written in each window and the rest are counted. */
enum { WINDOW_MS = 60000, TROUBLE_BURST = 5, INFO_BURST = 20, KINDS_REMEMBERED = 64 };

struct entry {
    enum log_level level;
    char subject[256];
    char text[2048];
};

struct repeats {
    struct entry last;
    int64_t since_ms;
    int64_t seen; /* 0 when this slot is free */
    int64_t held;
};

const char *const log_level_names[] = {"debug", "info", "warning", "error", nullptr};

static enum log_level least_level = LEVEL_INFO;
static enum log_format line_format = LOG_AS_TEXT;
static bool to_journal;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct repeats recent[KINDS_REMEMBERED];

/* The variable is inherited, so it counts only if it names this very stream. */
static bool writes_to_journal() {
    const char *named = getenv("JOURNAL_STREAM");
    struct stat stream;
    if (!named || fstat(STDERR_FILENO, &stream) != 0)
        return false;
    char *own = text_of("%ju:%ju", (uintmax_t)stream.st_dev, (uintmax_t)stream.st_ino);
    bool same = strcmp(named, own) == 0;
    free(own);
    return same;
}

void log_configure(enum log_level least, enum log_format format) {
    least_level = least;
    line_format = format;
    to_journal = writes_to_journal();
}

/* Keeps the text on its line, harmless to a terminal, and valid within a JSON string. */
static void append_escaped(struct buffer *line, const char *raw) {
    bool json = line_format == LOG_AS_JSON;
    struct slice text = slice_of(raw);
    for (size_t at = 0, next; at < text.size; at = next) {
        unsigned char first = (unsigned char)raw[at];
        next = first < 0x80 ? at + 1 : utf8_next(text, at);
        struct slice character = {raw + at, next - at};
        if (!utf8_is_valid(character))
            buffer_append_slice(line, SLICE("\xEF\xBF\xBD"));
        else if (first == '\n')
            buffer_append_slice(line, SLICE("\\n"));
        else if (iscntrl(first) || (first == 0xC2 && (unsigned char)raw[at + 1] < 0xA0))
            buffer_printf(line, "\\u%04x", (unsigned char)raw[next - 1]);
        else if (json && (first == '"' || first == '\\'))
            buffer_printf(line, "\\%c", first);
        else
            buffer_append_slice(line, character);
    }
}

static void spell_json(const struct entry *entry, struct slice time, int64_t count,
                       struct buffer *line) {
    buffer_printf(line, "{\"time\":\"%.*s\",\"level\":\"%s\",\"subject\":\"", SLICE_ARGS(time),
                  log_level_names[entry->level]);
    append_escaped(line, entry->subject);
    buffer_printf(line, "\",\"message\":\"");
    append_escaped(line, entry->text);
    buffer_printf(line, count > 1 ? "\",\"repeats\":%" PRId64 "}" : "\"}", count);
}

static void spell_text(const struct entry *entry, struct slice time, int64_t count,
                       struct buffer *line) {
    if (!to_journal)
        buffer_printf(line, "%.*s ", SLICE_ARGS(time));
    buffer_printf(line, "%s ", log_level_names[entry->level]);
    append_escaped(line, entry->subject);
    buffer_printf(line, ": ");
    append_escaped(line, entry->text);
    if (count > 1)
        buffer_printf(line, " (the last of %" PRId64 " like it)", count);
}

static void write_entry(const struct entry *entry, int64_t count) {
    static const int priorities[] = {LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};
    struct spelling room;
    struct slice time = iso8601_spell(clock_wall_ms(), &room);
    struct buffer line = {};
    if (to_journal)
        buffer_printf(&line, "<%d>", priorities[entry->level]);
    (line_format == LOG_AS_JSON ? spell_json : spell_text)(entry, time, count, &line);
    buffer_append_byte(&line, '\n');
    fwrite(line.data, 1, line.size, stderr);
    buffer_free(&line);
}

static bool same_but_for_digits(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

/* In a trouble the numbers are offsets and timings. In other events, such as progress, they are
 * the news. */
static bool alike(const struct entry *a, const struct entry *b) {
    return a->level == b->level && strcmp(a->subject, b->subject) == 0 &&
           (a->level >= LEVEL_WARNING ? same_but_for_digits(a->text, b->text)
                                      : strcmp(a->text, b->text) == 0);
}

static void release(struct repeats *repeats) {
    if (repeats->held)
        write_entry(&repeats->last, repeats->held);
    repeats->seen = repeats->held = 0;
}

static void release_ended(int64_t now_ms) {
    for (size_t i = 0; i < KINDS_REMEMBERED; i++)
        if (recent[i].seen && now_ms - recent[i].since_ms >= WINDOW_MS)
            release(&recent[i]);
}

/* The slot that counts events like this one. A new kind displaces the least repeated. */
static struct repeats *repeats_of(const struct entry *entry, int64_t now_ms) {
    struct repeats *spare = recent;
    for (struct repeats *slot = recent; slot < recent + KINDS_REMEMBERED; slot++) {
        if (slot->seen && alike(&slot->last, entry))
            return slot;
        if (slot->seen < spare->seen ||
            (slot->seen == spare->seen && slot->since_ms < spare->since_ms))
            spare = slot;
    }
    release(spare);
    spare->since_ms = now_ms;
    return spare;
}

static bool hold_back(const struct entry *entry) {
    int64_t now_ms = clock_steady_ms();
    release_ended(now_ms);
    struct repeats *repeats = repeats_of(entry, now_ms);
    repeats->last = *entry;
    bool held = ++repeats->seen > (entry->level >= LEVEL_WARNING ? TROUBLE_BURST : INFO_BURST);
    repeats->held += held;
    return held;
}

void log_event(enum log_level level, const char *subject, const char *format, ...) {
    if (level < least_level)
        return;
    struct entry entry = {.level = level};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(entry.text, sizeof entry.text, format, arguments);
    va_end(arguments);
    snprintf(entry.subject, sizeof entry.subject, "%s", subject);

    pthread_mutex_lock(&mutex);
    if (least_level == LEVEL_DEBUG || !hold_back(&entry))
        write_entry(&entry, 1);
    pthread_mutex_unlock(&mutex);
}

void log_release(int64_t now_ms) {
    pthread_mutex_lock(&mutex);
    release_ended(now_ms);
    pthread_mutex_unlock(&mutex);
}
