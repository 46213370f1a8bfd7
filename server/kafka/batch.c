#include "kafka/batch.h"

#include "base/memory.h"
#include "kafka/fetch.h"

#include <stdlib.h>
#include <sys/param.h>

struct batch *batch_new() {
    return allocate(1, sizeof(struct batch));
}

void batch_free(struct batch *batch) {
    batch_empty(batch);
    buffer_free(&batch->headers);
    free(batch);
}

void batch_empty(struct batch *batch) {
    for (size_t i = 0; i < batch->size; i++)
        rd_kafka_message_destroy(batch->messages[i]);
    batch->size = 0;
}

size_t batch_size(const struct batch *batch) {
    return batch->size;
}

struct slice batch_key(const struct batch *batch, size_t index) {
    return (struct slice){batch->messages[index]->key, batch->messages[index]->key_len};
}

void batch_prefetch(const struct batch *batch, size_t index) {
    enum { STRIDE = 3, MOST_LINES = 8 };
    if (index + STRIDE >= batch->size)
        return;
    /* A message says where its bytes are, so it is asked for a stride before them. */
    const char *later = (const char *)batch->messages[index + STRIDE];
    __builtin_prefetch(later);
    __builtin_prefetch(later + 2 * CACHE_LINE);
    const rd_kafka_message_t *message = batch->messages[index];
    __builtin_prefetch(message->key);
    prefetch(message->payload, MIN(message->len, MOST_LINES * CACHE_LINE));
}

void batch_record(const struct batch *batch, size_t index, struct record *record) {
    const rd_kafka_message_t *message = batch->messages[index];
    *record = (struct record){
        .topic = rd_kafka_topic_name(message->rkt),
        .partition = message->partition,
        .offset = message->offset,
        .timestamp = rd_kafka_message_timestamp(message, nullptr),
        .key = {message->key, message->key_len},
        .value = {message->payload, message->len},
    };
}

bool batch_add_headers(struct batch *batch, size_t index, struct record *record,
                       struct error *error) {
    rd_kafka_headers_t *headers = nullptr;
    rd_kafka_resp_err_t code = rd_kafka_message_headers(batch->messages[index], &headers);
    if (code)
        return code == RD_KAFKA_RESP_ERR__NOENT ||
               fail(error, ERROR_INVALID, "its headers cannot be read: %s", rd_kafka_err2str(code));
    batch->headers.size = 0;
    record->header_count = rd_kafka_header_cnt(headers);
    for (size_t i = 0; i < record->header_count; i++) {
        const char *name = "";
        const void *value = nullptr;
        size_t size = 0;
        rd_kafka_header_get_all(headers, i, &name, &value, &size);
        buffer_append(&batch->headers, &(struct header){slice_of(name), {value, size}},
                      sizeof(struct header));
    }
    record->headers = (const struct header *)batch->headers.data;
    return true;
}
