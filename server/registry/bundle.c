#include "registry/bundle.h"

#include "base/files.h"
#include "base/memory.h"
#include "format/json_document.h"
#include "value/name_set.h"
#include "value/packed.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

struct download {
    struct http_client *client;
    struct arena arena;
    struct name_set fetched; /* the paths of references */
    struct buffer *bundle;
    struct error *error;
};

static void add_text(struct buffer *bundle, struct slice text) {
    buffer_append_slice(bundle, text);
    buffer_append_byte(bundle, '\0');
}

static struct slice reference_path(struct download *download, const struct value *reference) {
    struct value version = packed_member(reference, SLICE("version"));
    char *subject = http_client_escape(download->client, json_text_member(reference, "subject"));
    /* Records outlive the soft deletion of their schemas. */
    char *path = text_of("/subjects/%s/versions/%" PRId64 "?deleted=true", subject,
                         version.kind == VALUE_INTEGER ? version.integer : -1);
    struct slice kept = arena_copy(&download->arena, slice_of(path));
    free(path);
    free(subject);
    return kept;
}

static bool add_definitions(struct download *download, const struct value *answer);

static bool add_reference(struct download *download, const struct value *reference) {
    struct slice path = reference_path(download, reference);
    size_t known = download->fetched.count;
    if (name_set_add(&download->fetched, path) < known)
        return true;
    if (known == LIMIT_SCHEMA_REFERENCES)
        return fail(download->error, ERROR_UNAVAILABLE, "the schema refers to more than %d others",
                    LIMIT_SCHEMA_REFERENCES);
    struct value answer;
    if (http_client_get(download->client, path.data, &download->arena, &answer, download->error))
        return add_definitions(download, &answer);
    download->error->code = ERROR_UNAVAILABLE; /* the record's own id does exist */
    return fail_within(download->error, "%s", path.data);
}

static bool add_definitions(struct download *download, const struct value *answer) {
    struct value references = packed_member(answer, SLICE("references"));
    struct items items = references.kind == VALUE_ARRAY ? items_of(&references) : (struct items){};
    for (struct value reference; items_next(&items, &reference);)
        if (!add_reference(download, &reference))
            return false;
    struct slice text = json_text_member(answer, "schema");
    if (!text.data)
        return fail(download->error, ERROR_UNAVAILABLE, "its answer holds no schema; check url");
    add_text(download->bundle, text);
    return download->bundle->size <= LIMIT_SCHEMA_BYTES ||
           fail(download->error, ERROR_UNAVAILABLE, "the schema is larger than %ld MiB",
                LIMIT_SCHEMA_BYTES / MIB);
}

/* Of other types than Avro, only the type is needed. */
static bool add_answer(struct download *download, const struct value *answer) {
    struct slice type = json_text_member(answer, "schemaType");
    type = type.data ? type : SLICE("AVRO");
    add_text(download->bundle, type);
    return !slice_equal(type, SLICE("AVRO")) || add_definitions(download, answer);
}

bool bundle_download(struct http_client *client, uint32_t id, struct buffer *bundle,
                     struct error *error) {
    struct download download = {.client = client, .bundle = bundle, .error = error};
    struct value answer;
    char *path = text_of("/schemas/ids/%" PRIu32, id);
    bool done = http_client_get(client, path, &download.arena, &answer, error) &&
                add_answer(&download, &answer);
    free(path);
    name_set_free(&download.fetched);
    arena_free(&download.arena);
    return done;
}

/* A file is the bundle, then its checksum. */
static XXH64_canonical_t checksum(uint32_t id, struct slice bundle) {
    XXH64_canonical_t sum;
    XXH64_canonicalFromHash(&sum, XXH64(bundle.data, bundle.size, id));
    return sum;
}

bool bundle_load(const char *folder, uint32_t id, struct buffer *bundle) {
    enum { SUM_BYTES = sizeof(XXH64_canonical_t) };
    struct error ignored;
    char *path = text_of("%s/%" PRIu32, folder, id);
    bool sound = file_read(path, LIMIT_SCHEMA_BYTES + SUM_BYTES, bundle, &ignored) &&
                 bundle->size > SUM_BYTES;
    free(path);
    if (sound) {
        bundle->size -= SUM_BYTES;
        XXH64_canonical_t sum = checksum(id, buffer_slice(bundle));
        sound = memcmp(&sum, bundle->data + bundle->size, SUM_BYTES) == 0;
    }
    bundle->size = sound ? bundle->size : 0;
    return sound;
}

bool bundle_save(const char *folder, uint32_t id, struct slice bundle, struct error *error) {
    XXH64_canonical_t sum = checksum(id, bundle);
    struct buffer contents = {};
    buffer_append_slice(&contents, bundle);
    buffer_append(&contents, &sum, sizeof sum);
    char *path = text_of("%s/%" PRIu32, folder, id);
    bool saved = folder_make(folder, error) && file_replace(path, buffer_slice(&contents), error);
    free(path);
    buffer_free(&contents);
    return saved;
}

struct schema *bundle_compile(uint32_t id, struct slice bundle) {
    struct slice type = slice_of(bundle.data);
    return schema_new(id, type,
                      (struct slice){bundle.data + type.size + 1, bundle.size - type.size - 1});
}
