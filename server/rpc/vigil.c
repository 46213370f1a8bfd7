#include "rpc/vigil.h"

#include "base/clock.h"

#include <sys/param.h>

enum { VIGIL_US = 50, MOST_SKIPPED = 1000 };

static void look_again(struct vigil *vigil) {
    event_add(vigil->look, &(struct timeval){});
}

/* A vigil in vain may have kept the client from the processor, so each makes the next rarer. */
static void on_look(int descriptor, short what, void *context) {
    struct vigil *vigil = context;
    if (clock_steady_us() - vigil->replied_us < VIGIL_US) {
        look_again(vigil);
        return;
    }
    vigil->keeping = false;
    vigil->chances_to_skip = vigil->last_skipped = MIN(MOST_SKIPPED, 2 * vigil->last_skipped + 1);
}

void vigil_init(struct vigil *vigil, struct event_base *base) {
    *vigil = (struct vigil){.look = evtimer_new(base, on_look, vigil)};
}

void vigil_free(struct vigil *vigil) {
    event_free(vigil->look);
}

void vigil_note_request(struct vigil *vigil) {
    if (vigil->keeping) {
        vigil->last_skipped -= vigil->last_skipped > 0;
        event_del(vigil->look);
    } else if (clock_steady_us() - vigil->replied_us < 2 * VIGIL_US) { /* waking took its share */
        vigil->keeping = vigil->chances_to_skip == 0;
        vigil->chances_to_skip -= !vigil->keeping;
    }
}

void vigil_note_reply(struct vigil *vigil) {
    vigil->replied_us = clock_steady_us();
    if (vigil->keeping)
        look_again(vigil);
}
