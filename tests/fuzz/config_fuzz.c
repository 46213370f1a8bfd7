#include "fuzz.h"

#include "base/memory.h"
#include "config/config.h"

#include <stdlib.h>

/* Input must not choose files to read, or libraries for librdkafka to load. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of("%.*s", (int)size, size ? (const char *)data : "");
    bool names_files = strstr(text, "file:") || strcasestr(text, "registry");
    enum config_scope scope = strcasestr(text, "kafka") ? CONFIG_JOBS : CONFIG_WHOLE;
    free(text);
    if (names_files)
        return 0;

    log_configure(LEVEL_ERROR, LOG_AS_TEXT);
    struct error error = {};
    struct config *config =
        config_parse("fuzzed", (struct slice){size ? (const char *)data : "", size}, scope, &error);
    if (!config && !slice_starts_with(slice_of(error.text), SLICE("fuzzed")))
        abort();
    config_free(config);
    return 0;
}
