/* The figures of base/metrics.h in Prometheus's text format. */
#pragma once

#include "service/service.h"

struct scrape;

struct metric_family {
    const char *name;
    const char *type;   /* "counter", "gauge" or "histogram" */
    const char *labels; /* their names, with commas between */
    const char *help;
    /* Appends the family's samples. */
    void (*write)(const struct metric_family *family, const struct scrape *scrape);
    size_t field; /* the offset among the figures, for those that have one */
    enum metric_kind kind;
};

/* Ended by a zeroed one. */
extern const struct metric_family metric_families[];

/* Appends every family. Call it on the loop's thread. */
void prometheus_write(const struct service *service, struct buffer *text);
