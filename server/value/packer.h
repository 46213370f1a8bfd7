/* Writes the packed form (packed.h) of values whose sizes are not known in advance. */
#pragma once

#include "value/name_set.h"
#include "value/value.h"

/* These two append to any buffer. */
void pack_scalar(struct buffer *packed, const struct value *scalar);
void pack_unsigned(struct buffer *packed, uint64_t number);

/* Starts zeroed. Values written outside any container follow each other in `packed`. */
struct packer {
    struct buffer packed;
    size_t depth;
    struct buffer containers; /* those that are open */
    struct buffer members;    /* of the objects that are open */
    size_t item_count;        /* in the innermost container */
    struct name_set names;
};

void packer_reset(struct packer *packer);
void packer_free(struct packer *packer);

void packer_scalar(struct packer *packer, const struct value *scalar);
void packer_open(struct packer *packer, enum value_kind kind);

/* Comes before each value of an object. Of members with one name, the last is kept. */
void packer_member(struct packer *packer, struct slice name);
void packer_close(struct packer *packer);

/* The complete value that was begun when `packed` had this size. Valid until the next write. */
struct value packer_value_at(const struct packer *packer, size_t offset);
