#include "kafka/fixed.h"

#include "kafka/versions.h"

#include <stddef.h>

#define COMMITS "offsets are committed only after their output is delivered"
#define DELIVERY "every output must be delivered once, in order, before its offset is committed"

const struct fixed_property fixed_properties[] = {
    {"enable.auto.commit", "false", COMMITS},
    {"auto.commit.enable", "false", COMMITS},
    {"enable.auto.offset.store", "false", COMMITS},
    {"offset.store.method", "broker", COMMITS},
    {"auto.offset.reset", "error",
     "a lost offset must not skip records in silence; a stream's `start` says where to begin"},
    {"isolation.level", "read_committed", "aborted records must reach no table or stream"},
    {"check.crcs", "true", "a damaged record must not be taken for a real one"},
    {"allow.auto.create.topics", "false", "a missing topic must not become an empty one"},
    {"enable.idempotence", "true", DELIVERY},
    {"acks", "all", DELIVERY},
    {"request.required.acks", "-1", DELIVERY},
    {"delivery.report.only.error", "false", DELIVERY},
    {"enable.partition.eof", nullptr, "it shows where a partition ends, past transaction markers"},
    {"statistics.interval.ms", nullptr,
     "statistics show whether fetching is stuck, and go nowhere else"},
    {"group.id", nullptr, "a stream's `group` names its group, and tables have none"},
    {"transactional.id", nullptr, "`guarantee = exactly_once` gives each worker its own"},
#if HAS_GROUP_PROTOCOLS
    {"group.protocol", "classic", "a rebalance must hand over all partitions at once"},
#endif
    {},
};
