#include "rpc/doorbell.h"

#include <event2/event.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void on_ring(int fd, short what, void *context) {
    struct doorbell *bell = context;
    eventfd_t rings;
    eventfd_read(bell->fd, &rings);
    event_remove_timer(bell->event);
    bell->answer(bell->context);
}

bool doorbell_open(struct doorbell *bell, struct event_base *base, struct error *error) {
    bell->fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (bell->fd < 0)
        return fail_errno(error, "cannot make an eventfd");
    bell->event = event_new(base, bell->fd, EV_READ | EV_PERSIST, on_ring, bell);
    event_add(bell->event, nullptr);
    return true;
}

void doorbell_close(struct doorbell *bell) {
    event_free(bell->event);
    close(bell->fd);
}

void doorbell_ring(const struct doorbell *bell) {
    eventfd_write(bell->fd, 1);
}

void doorbell_ring_within(struct doorbell *bell, int milliseconds) {
    event_add(bell->event, &(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000L});
}
