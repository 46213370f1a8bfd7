#include "base/suggest.h"

#include <ctype.h>
#include <sys/param.h>

enum { LONGEST_NAME = 128 };

/* Levenshtein's distance, blind to letter case. */
static size_t edit_distance(struct slice a, struct slice b) {
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= b.size; j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size; j++) {
            bool same = tolower((unsigned char)a.data[i]) == tolower((unsigned char)b.data[j]);
            size_t replaced = diagonal + !same;
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], row[j + 1]) + 1);
        }
    }
    return row[b.size];
}

void suggestion_offer(struct suggestion *suggestion, const char *name) {
    struct slice offered = slice_of(name);
    if (offered.size > LONGEST_NAME || suggestion->typed.size > LONGEST_NAME)
        return;
    size_t distance = edit_distance(suggestion->typed, offered);
    bool helps = 2 * distance <= MAX(offered.size, suggestion->typed.size) + 1;
    if (helps && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = name;
        suggestion->distance = distance;
    }
}
