/* Keeps the loop awake for some microseconds after a reply, while clients are asking in quick
 * succession. Waking a processor that has gone to sleep takes longer than a hundred lookups. */
#pragma once

#include <event2/event.h>
#include <stdint.h>

struct vigil {
    struct event *look;
    bool keeping;
    int64_t replied_us;
    int chances_to_skip; /* after a vigil that nobody came to */
    int last_skipped;
};

void vigil_init(struct vigil *vigil, struct event_base *base);
void vigil_free(struct vigil *vigil);

void vigil_note_request(struct vigil *vigil);
void vigil_note_reply(struct vigil *vigil);
