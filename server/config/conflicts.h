/* Settings that are each valid, but together would loop, leak or lose messages. */
#pragma once

#include "config/config.h"
#include "config/sections.h"

/* The section is the stream's own, and is where a conflict is blamed. */
bool stream_check_conflicts(const struct source *source, const struct section *section,
                            const struct config *config, const struct stream_options *stream,
                            struct error *error);

bool stream_reads(const struct stream_options *stream, const char *topic);
