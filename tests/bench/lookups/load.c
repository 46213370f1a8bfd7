/* One load generator for ktabled and for Redis: only the bytes of a request and of a reply differ.
 * Each client sends a batch of random keys, waits for all its answers, checks them, and repeats.
 * It prints a line as it starts, and its figures as JSON when the time is up, or on SIGTERM. */
#include "proto/reader.h"

#include <err.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

enum { KEY_BYTES = 21, MOST_KEYS = 1000, MOST_CLIENTS = 64, MOST_SAMPLES = 1 << 22 };

struct client {
    uint64_t rows[MOST_KEYS]; /* of the batch in flight */
    size_t answered;
    int64_t sent_ns;
    size_t arrived;
    char input[256 * MOST_KEYS];
};

struct protocol {
    char *(*begin_request)(char *out, size_t keys);
    struct ktable_bytes before_key, after_key;
    /* Reads what heads a reply, or else one answer. False if that has not all arrived. */
    bool (*read_item)(struct wire_reader *input, struct client *client);
};

static struct {
    const struct protocol *protocol;
    long rows, percent_present, clients, requests, keys_each, interval_us, milliseconds;
} plan;

static int64_t samples[MOST_SAMPLES];
static size_t batches;
static volatile sig_atomic_t stopped;

static int64_t now_ns() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static uint64_t random_below(uint64_t bound) {
    static uint64_t state;
    state = (state ? state : (uint64_t)now_ns()) * 6364136223846793005 + 1442695040888963407;
    return (state >> 32) * bound >> 32;
}

static char *put_hex(char *out, uint64_t number) {
    for (int shift = 60; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[number >> shift & 15];
    return out;
}

/* This follows key_of in data.py, and the check below follows hash_of. */
static char *put_key(char *out, uint64_t row) {
    return put_hex(mempcpy(out, "user-", 5), row * 0x9E3779B97F4A7C15);
}

/* The list of hashes is null for "not found". */
static void check_answer(struct client *client, const char *hashes) {
    uint64_t row = client->rows[client->answered++];
    char end_of_first[16];
    if (hashes)
        put_hex(end_of_first, (row << 20) * 0xF39CC0605CEDC835);
    if (hashes ? memcmp(hashes + 16, end_of_first, 16) != 0 : row < (uint64_t)plan.rows)
        errx(1, "a wrong answer for row %lu", row);
}

static char *begin_ktable_request(char *out, size_t keys) {
    if (keys == 1)
        return mempcpy(out, "\x94\x00\x01\xa3get\x92\xa1t", 10);
    out = mempcpy(out, "\x94\x00\x01\xa4mget\x92\xa1t\xdc", 12);
    return mempcpy(out, (uint8_t[]){(uint8_t)(keys >> 8), (uint8_t)keys}, 2);
}

static bool read_ktable_item(struct wire_reader *input, struct client *client) {
    struct wire_token token, name, hashes;
    if (!wire_next(input, &token))
        return false;
    if (token.type == WIRE_NIL) {
        check_answer(client, nullptr);
    } else if (token.type == WIRE_MAP) {
        if (!wire_next(input, &name) || !wire_next(input, &hashes))
            return false;
        check_answer(client, hashes.body);
    } else if (token.natural == 4) { /* the envelope, and not an mget's array */
        for (int i = 0; i < 3; i++)
            if (!wire_next(input, &token))
                return false;
        if (token.type != WIRE_NIL)
            errx(1, "an error: %.*s", (int)(input->end - input->at), input->at);
    }
    return true;
}

static char *begin_redis_request(char *out, size_t keys) {
    if (keys == 1)
        return mempcpy(out, "*2\r\n$3\r\nGET\r\n", 13);
    return out + sprintf(out, "*%zu\r\n$4\r\nMGET\r\n", keys + 1);
}

static bool read_redis_item(struct wire_reader *input, struct client *client) {
    const char *line = input->at;
    long size = 0;
    for (; input->at < input->end && *input->at != '\n'; input->at++)
        if (*input->at >= '0' && *input->at <= '9')
            size = size * 10 + (*input->at - '0');
    if (input->at == input->end)
        return false;
    input->at++;
    if (line[0] == '*')
        return true;
    if (line[0] != '$')
        errx(1, "an error: %.*s", (int)(input->at - line), line);
    if (line[1] == '-') {
        check_answer(client, nullptr);
        return true;
    }
    if (input->end - input->at < size + 2)
        return false;
    check_answer(client, input->at + strlen("{\"hashes\":\""));
    input->at += size + 2;
    return true;
}

static const struct protocol ktable = {
    begin_ktable_request, {"\xb5", 1}, {"", 0}, read_ktable_item};
static const struct protocol redis = {
    begin_redis_request, {"$21\r\n", 5}, {"\r\n", 2}, read_redis_item};

/* At a set rate, a request that a slow answer held up is timed from when it was due. */
static int64_t await_turn(int64_t last_sent_ns) {
    int64_t due = last_sent_ns + plan.interval_us * 1000;
    if (!plan.interval_us || !last_sent_ns)
        return now_ns();
    if (due <= now_ns())
        return due;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){due / 1000000000, due % 1000000000}, nullptr);
    return now_ns();
}

static void send_batch(struct client *client, int fd) {
    static char batch[MOST_KEYS * (KEY_BYTES + 32)];
    const struct protocol *protocol = plan.protocol;
    char *out = batch;
    for (long i = 0; i < plan.requests * plan.keys_each; i++) {
        if (i % plan.keys_each == 0)
            out = protocol->begin_request(out, (size_t)plan.keys_each);
        bool present = random_below(100) < (uint64_t)plan.percent_present;
        client->rows[i] = random_below((uint64_t)plan.rows) + (present ? 0 : (uint64_t)plan.rows);
        out = mempcpy(out, protocol->before_key.data, protocol->before_key.size);
        out = put_key(out, client->rows[i]);
        out = mempcpy(out, protocol->after_key.data, protocol->after_key.size);
    }
    client->answered = 0;
    client->sent_ns = await_turn(client->sent_ns);
    if (send(fd, batch, (size_t)(out - batch), 0) != out - batch)
        err(1, "send");
}

/* True once the whole batch is answered. */
static bool receive(struct client *client, int fd) {
    ssize_t size = recv(fd, client->input + client->arrived, sizeof client->input / 2, 0);
    if (size <= 0)
        errx(1, "the connection was lost");
    struct wire_reader input = {client->input, client->input + client->arrived + size};
    const char *unread = input.at;
    while (plan.protocol->read_item(&input, client))
        unread = input.at;
    client->arrived = (size_t)(input.end - unread);
    memmove(client->input, unread, client->arrived);
    return client->answered == (size_t)(plan.requests * plan.keys_each);
}

static int connect_to(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(fd, &address, sizeof address) != 0)
        err(1, "%s", path);
    return fd;
}

/* Returns the seconds that it took. */
static double generate(const char *path) {
    static struct client clients[MOST_CLIENTS];
    struct pollfd sockets[MOST_CLIENTS];
    int64_t start = now_ns(), now = start;
    for (long i = 0; i < plan.clients; i++) {
        sockets[i] = (struct pollfd){.fd = connect_to(path), .events = POLLIN};
        send_batch(&clients[i], sockets[i].fd);
    }
    while (!stopped && now - start < plan.milliseconds * 1000000 && batches < MOST_SAMPLES / 2) {
        if (poll(sockets, (nfds_t)plan.clients, -1) < 0)
            continue;
        for (long i = 0; i < plan.clients; i++) {
            if (!sockets[i].revents || !receive(&clients[i], sockets[i].fd))
                continue;
            now = now_ns();
            samples[batches++] = now - clients[i].sent_ns;
            send_batch(&clients[i], sockets[i].fd);
        }
    }
    return (double)(now - start) / 1e9;
}

static int compare(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void stop(int signal) {
    stopped = 1;
}

int main(int count, char **words) {
    long *numbers[] = {&plan.rows,      &plan.percent_present, &plan.clients,     &plan.requests,
                       &plan.keys_each, &plan.interval_us,     &plan.milliseconds};
    if (count != 10)
        errx(2, "ktable|redis SOCKET ROWS PERCENT CLIENTS REQUESTS KEYS INTERVAL_US MILLISECONDS");
    for (int i = 3; i < count; i++)
        *numbers[i - 3] = strtol(words[i], nullptr, 10);
    if (plan.clients > MOST_CLIENTS || plan.requests * plan.keys_each > MOST_KEYS ||
        plan.keys_each == 4)
        errx(2, "too many clients or keys, or an mget of 4, which looks like an envelope");
    plan.protocol = strcmp(words[1], "redis") == 0 ? &redis : &ktable;
    signal(SIGTERM, stop);
    puts("started");
    fflush(stdout);

    double seconds = generate(words[2]);
    qsort(samples, batches, sizeof *samples, compare);
    size_t median = batches / 2, p99 = batches * 99 / 100;
    printf("{\"keys_per_second\": %f, \"median_us\": %f, \"p99_us\": %f}\n",
           (double)batches * (double)(plan.requests * plan.keys_each) / seconds,
           (double)samples[median] / 1e3, (double)samples[p99] / 1e3);
    return 0;
}
