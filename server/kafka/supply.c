#include "kafka/supply.h"

#include "base/clock.h"

enum { API_FETCH = 1 };
#define INTERCEPTOR "ktabled"

/* A broker has one thread, and one fetch under way. */
static _Thread_local size_t fetch_request_size;

static rd_kafka_resp_err_t on_request(rd_kafka_t *handle, int socket, const char *broker,
                                      int32_t broker_id, int16_t api, int16_t version,
                                      int32_t correlation, size_t size, void *client) {
    if (api == API_FETCH)
        fetch_request_size = size;
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

/* A request has 28 bytes or more for each partition, and an answer without records 42 or fewer. */
static rd_kafka_resp_err_t on_response(rd_kafka_t *handle, int socket, const char *broker,
                                       int32_t broker_id, int16_t api, int16_t version,
                                       int32_t correlation, size_t size, int64_t round_trip,
                                       rd_kafka_resp_err_t code, void *client) {
    if (api == API_FETCH && size > 4 * fetch_request_size)
        ((struct client *)client)->supplied_ms = clock_steady_ms();
    return RD_KAFKA_RESP_ERR_NO_ERROR;
}

static rd_kafka_resp_err_t on_new(rd_kafka_t *handle, const rd_kafka_conf_t *configuration,
                                  void *client, char *cause, size_t cause_size) {
    rd_kafka_interceptor_add_on_request_sent(handle, INTERCEPTOR, on_request, client);
    return rd_kafka_interceptor_add_on_response_received(handle, INTERCEPTOR, on_response, client);
}

void supply_watch(rd_kafka_conf_t *configuration, struct client *client) {
    rd_kafka_conf_interceptor_add_on_new(configuration, INTERCEPTOR, on_new, client);
}
