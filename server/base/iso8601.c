#include "base/iso8601.h"

#include <stdio.h>
#include <strings.h>
#include <time.h>

static bool take(struct slice *rest, const char *word) {
    size_t size = strlen(word);
    if (rest->size < size || strncasecmp(rest->data, word, size) != 0)
        return false;
    *rest = (struct slice){rest->data + size, rest->size - size};
    return true;
}

static bool at_digit(const struct slice *rest) {
    return rest->size && rest->data[0] >= '0' && rest->data[0] <= '9';
}

static bool take_number(struct slice *rest, int digits, int most, int *number) {
    for (*number = 0; digits && at_digit(rest); digits--, rest->data++, rest->size--)
        *number = *number * 10 + (rest->data[0] - '0');
    return !digits && *number <= most;
}

static bool take_date(struct slice *rest, int64_t *seconds) {
    int year = 0;
    int month = 0;
    int day = 0;
    if (!take_number(rest, 4, 9999, &year))
        return false;
    bool dashes = take(rest, "-");
    if (!take_number(rest, 2, 12, &month) || take(rest, "-") != dashes ||
        !take_number(rest, 2, 31, &day))
        return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = timegm(&date);
    return date.tm_mon == month - 1; /* timegm moves 30 February into March */
}

/* The minutes or seconds that may follow, with or without a colon. */
static bool take_sixtieths(struct slice *rest, int most, int *number) {
    return !(take(rest, ":") || at_digit(rest)) || take_number(rest, 2, most, number);
}

static bool take_fraction(struct slice *rest, int *ms) {
    if (!take(rest, ".") && !take(rest, ","))
        return true;
    bool any = at_digit(rest);
    for (int weight = 100, digit = 0; take_number(rest, 1, 9, &digit); weight /= 10)
        *ms += weight * digit;
    return any;
}

static bool take_time(struct slice *rest, int64_t *day_ms) {
    int hour = 0;
    int minute = 0;
    int second = -1;
    int ms = 0;
    if (!take_number(rest, 2, 24, &hour) || !take_sixtieths(rest, 59, &minute) ||
        !take_sixtieths(rest, 60, &second) || (second >= 0 && !take_fraction(rest, &ms)))
        return false;
    int64_t hour_ms = (minute * 60 + (second < 0 ? 0 : second)) * 1000 + ms;
    *day_ms = hour * INT64_C(3600000) + hour_ms;
    return hour < 24 || !hour_ms;
}

static bool take_offset(struct slice *rest, int64_t *ahead_ms) {
    take(rest, " ");
    if (!rest->size || take(rest, "Z") || take(rest, "UTC") || take(rest, "GMT"))
        return true;
    bool behind = take(rest, "-");
    int hours = 0;
    int minutes = 0;
    if (!(behind || take(rest, "+")) || !take_number(rest, 2, 23, &hours) ||
        !take_sixtieths(rest, 59, &minutes))
        return false;
    *ahead_ms = (hours * 60 + minutes) * INT64_C(60000) * (behind ? -1 : 1);
    return true;
}

/* Java adds the zone's name, which the offset makes redundant. */
static bool take_zone(struct slice *rest, int64_t *ahead_ms) {
    if (!take_offset(rest, ahead_ms))
        return false;
    if (rest->size && rest->data[0] == '[' && rest->data[rest->size - 1] == ']')
        rest->size = 0;
    return true;
}

bool iso8601_parse(struct slice text, int64_t *epoch_ms) {
    int64_t seconds = 0;
    int64_t day_ms = 0;
    int64_t ahead_ms = 0;
    if (!take_date(&text, &seconds))
        return false;
    if ((take(&text, "T") || take(&text, " ")) &&
        !(take_time(&text, &day_ms) && take_zone(&text, &ahead_ms)))
        return false;
    *epoch_ms = seconds * 1000 + day_ms - ahead_ms;
    return !text.size;
}

struct slice iso8601_spell(int64_t epoch_ms, struct spelling *room) {
    if (epoch_ms < ISO8601_FIRST_MS || epoch_ms >= ISO8601_END_MS)
        return (struct slice){};
    int ms = (int)((epoch_ms - ISO8601_FIRST_MS) % 1000);
    time_t seconds = (epoch_ms - ms) / 1000;
    struct tm time;
    gmtime_r(&seconds, &time);
    int size = snprintf(room->bytes, sizeof room->bytes, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ",
                        time.tm_year + 1900, time.tm_mon + 1, time.tm_mday, time.tm_hour,
                        time.tm_min, time.tm_sec, ms);
    return (struct slice){room->bytes, (size_t)size};
}
