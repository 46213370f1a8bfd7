#include "kafka/fetch.h"

#include <stdio.h>
#include <sys/param.h>

/* A batch keeps its records' fetch buffers alive, so batches of large records are kept short. */
enum { BATCH_BYTES = 1 * MIB };

/* Before 2.2, a consumer stops fetching for a second whenever its queue is full. Setting the
 * credentials, to what they are, wakes its threads without any traffic. */
static void wake_fetching(struct client *client) {
    if (HAS_FETCH_QUEUE_BACKOFF)
        return;
    const char *username = settings_property(client->settings, "sasl.username");
    const char *password = settings_property(client->settings, "sasl.password");
    client_succeeded(rd_kafka_sasl_set_credentials(client->handle, username ? username : "",
                                                   password ? password : ""),
                     &(struct error){});
}

static bool take_event(struct fetcher *fetcher, const rd_kafka_message_t *event,
                       struct error *error) {
    if (event->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
        fetcher->on_end(fetcher->context, (struct position){rd_kafka_topic_name(event->rkt),
                                                            event->partition, event->offset});
        return true;
    }
    const char *text = rd_kafka_message_errstr(event);
    fetcher->missed_a_topic |= event->err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    if (!event->rkt || event->partition < 0) {
        client_note_trouble(fetcher->client, event->err, text);
        return client_is_sound(fetcher->client, error);
    }
    fetcher->failed_partition = event->partition;
    snprintf(fetcher->failed_topic, sizeof fetcher->failed_topic, "%s",
             rd_kafka_topic_name(event->rkt));
    bool lost = event->err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET;
    return fail(error, lost ? ERROR_NOT_FOUND : ERROR_UNAVAILABLE,
                "cannot read partition %d of topic %s: %s", event->partition, fetcher->failed_topic,
                text);
}

static size_t take(struct fetcher *fetcher, int timeout_ms, rd_kafka_message_t **into,
                   size_t most) {
    if (most == 0 || (fetcher->interrupted && *fetcher->interrupted))
        return 0;
    ssize_t count = rd_kafka_consume_batch_queue(fetcher->queue, timeout_ms, into, most);
    return count > 0 ? (size_t)count : 0;
}

bool fetch_batch(struct fetcher *fetcher, struct batch *batch, int timeout_ms,
                 struct error *error) {
    batch_empty(batch);
    /* The call waits until it is full, so only the first record is waited for. */
    size_t count = take(fetcher, timeout_ms, batch->messages, 1);
    if (count > 0)
        count += take(fetcher, 0, batch->messages + 1, fetcher->batch_records);

    bool sound = true;
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        rd_kafka_message_t *message = batch->messages[i];
        if (message->err) {
            sound = sound && take_event(fetcher, message, error);
            rd_kafka_message_destroy(message);
        } else {
            bytes += message->len;
            batch->messages[batch->size++] = message;
        }
    }
    if (!sound)
        batch_empty(batch);
    if (batch->size > 0) {
        fetcher->batch_records =
            MIN(LIMIT_BATCH_RECORDS - 1, BATCH_BYTES * batch->size / (bytes + 1));
        wake_fetching(fetcher->client);
    }
    return sound;
}
