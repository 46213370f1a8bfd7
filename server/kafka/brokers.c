#include "kafka/brokers.h"

#include "base/bytes.h"
#include "base/memory.h"

#include <pthread.h>

struct cluster {
    char *bootstrap_servers;
    struct buffer brokers; /* as librdkafka takes them; empty if there is only one */
    struct cluster *next;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct cluster *clusters;

static struct cluster *cluster_of(const struct client *client) {
    const char *servers = settings_property(client->settings, "bootstrap.servers");
    servers = servers ? servers : settings_property(client->settings, "metadata.broker.list");
    servers = servers ? servers : "";
    for (struct cluster *cluster = clusters; cluster; cluster = cluster->next)
        if (strcmp(cluster->bootstrap_servers, servers) == 0)
            return cluster;
    struct cluster *cluster = allocate(1, sizeof *cluster);
    *cluster = (struct cluster){text_of("%s", servers), .next = clusters};
    clusters = cluster;
    return cluster;
}

void brokers_remember(const struct client *client, const rd_kafka_metadata_t *metadata) {
    pthread_mutex_lock(&mutex);
    struct buffer *brokers = &cluster_of(client)->brokers;
    brokers->size = 0;
    for (int i = 0; metadata->broker_cnt > 1 && i < metadata->broker_cnt; i++) {
        const rd_kafka_metadata_broker_t *broker = &metadata->brokers[i];
        buffer_printf(brokers, strchr(broker->host, ':') ? "[%s]:%d," : "%s:%d,", broker->host,
                      broker->port);
    }
    pthread_mutex_unlock(&mutex);
}

void brokers_introduce(const struct client *client) {
    pthread_mutex_lock(&mutex);
    const struct buffer *brokers = &cluster_of(client)->brokers;
    if (brokers->size)
        rd_kafka_brokers_add(client->handle, brokers->data);
    pthread_mutex_unlock(&mutex);
}
