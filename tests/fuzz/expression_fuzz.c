/* Any text as a `select` or a `drop_if` is refused or runs, and whatever it writes is JSON. */
#include "fuzz.h"

#include "base/memory.h"
#include "format/json_document.h"
#include "pipeline/compile.h"

#define SECRET "k9-unguessable-Zq7"

static bool find(void *context, size_t table, struct slice key, struct row *row,
                 struct error *error) {
    *row = (struct row){.kind = table ? ROW_ABSENT : ROW_PRESENT,
                        .value = SLICE("\x82\xa1h\xa3x,y\xa1l\x92\x01\xc0")};
    return true;
}

static void run(const struct pipeline *pipeline) {
    struct record record = {
        .topic = "in",
        .key = SLICE("\xff,k"),
        .value = SLICE("{\"n\":7,\"f\":-2.5e3,\"s\":\"\\u00e9,a\",\"a\":[1,null,{\"b\":true}]}"),
    };
    struct pipeline_runner *runner = pipeline_runner_new(pipeline);
    const struct verdict *verdict =
        pipeline_run(runner, &record, &(struct row_source){.find = find});
    struct slice output = verdict->output.value;
    struct arena arena = {};
    struct value value;
    struct error error;
    require(verdict->outcome != OUTCOME_LATER);
    if (verdict->outcome == OUTCOME_PASS) {
        require(json_parse(output, &arena, &value, &error));
        require(!memmem(output.data, output.size, SECRET, strlen(SECRET)));
    }
    arena_free(&arena);
    pipeline_runner_free(runner);
}

static void try_as(const char *name, const char *text) {
    struct setting secret = {"pii", SECRET, .line = 1};
    struct compile_scope scope = {(const char *[]){"t", "none"}, 2, {&secret, 1}, nullptr};
    struct setting settings[] = {
        {"join", "t on 1", .line = 1},
        {"join", "none on 1", .line = 2},
        {"keep_if", "t is not null and none is null", .line = 3},
        {name, text, .line = 4},
    };
    const struct setting *fault = nullptr;
    struct error error;
    struct pipeline *pipeline =
        pipeline_compile((struct settings){settings, COUNT_OF(settings)}, &scope, &fault, &error);
    require(pipeline || fault == &settings[3]);
    if (pipeline)
        run(pipeline);
    pipeline_free(pipeline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    if (!strstr(text, SECRET)) {
        try_as("select", text);
        try_as("drop_if", text);
    }
    free(text);
    return 0;
}
