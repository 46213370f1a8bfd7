#include "snapshot/inflater.h"

#include "base/files.h"
#include "base/memory.h"
#include "snapshot/layout.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <zstd.h>

enum { PLAIN_BYTES = 256 * KIB };

struct inflater {
    int file;
    const atomic_bool *cancelled;
    ZSTD_DCtx *zstd;
    EVP_MD_CTX *digest;
    struct buffer packed;
    size_t used;
    bool frame_ended;
};

static struct slice unused(const struct inflater *inflater) {
    struct slice all = buffer_slice(&inflater->packed);
    return (struct slice){all.data + inflater->used, all.size - inflater->used};
}

/* Holds this many unused bytes, unless the file ends first. */
static bool fill(struct inflater *inflater, size_t wanted, struct error *error) {
    if (unused(inflater).size == 0)
        inflater->packed.size = inflater->used = 0;
    return file_read_at_least(inflater->file, inflater->used + wanted, inflater->cancelled,
                              &inflater->packed, error);
}

static void consume(struct inflater *inflater, size_t size) {
    EVP_DigestUpdate(inflater->digest, unused(inflater).data, size);
    inflater->used += size;
}

static bool fail_cut_off(struct error *error) {
    return fail(error, ERROR_DAMAGED, "the snapshot is cut off");
}

static bool start(struct inflater *inflater, struct error *error) {
    if (!inflater->zstd || !inflater->digest ||
        !EVP_DigestInit_ex(inflater->digest, EVP_sha256(), nullptr))
        return fail(error, ERROR_SYSTEM, "cannot set up zstd and SHA-256");
    ZSTD_DCtx_setParameter(inflater->zstd, ZSTD_d_windowLogMax, WINDOW_LOG_MAX);
    if (!fill(inflater, ZSTD_FRAME_START.size, error))
        return false;
    if (unused(inflater).size == 0)
        return fail(error, ERROR_DAMAGED, "it is empty, and not a snapshot");
    return slice_starts_with(unused(inflater), ZSTD_FRAME_START) ||
           fail(error, ERROR_DAMAGED, "it is not a snapshot, or its start is damaged");
}

struct inflater *inflater_new(int file, struct slice head, const atomic_bool *cancelled,
                              struct error *error) {
    struct inflater *inflater = allocate(1, sizeof *inflater);
    *inflater = (struct inflater){file, cancelled, ZSTD_createDCtx(), .digest = EVP_MD_CTX_new()};
    buffer_append_slice(&inflater->packed, head);
    if (start(inflater, error))
        return inflater;
    inflater_free(inflater);
    return nullptr;
}

void inflater_free(struct inflater *inflater) {
    if (!inflater)
        return;
    ZSTD_freeDCtx(inflater->zstd);
    EVP_MD_CTX_free(inflater->digest);
    buffer_free(&inflater->packed);
    free(inflater);
}

/* Returns once there is some output, or the frame has ended. */
static bool decompress(struct inflater *inflater, ZSTD_outBuffer *output, struct error *error) {
    while (output->pos == 0 && !inflater->frame_ended) {
        if (!fill(inflater, 1, error))
            return false;
        ZSTD_inBuffer input = {unused(inflater).data, unused(inflater).size, 0};
        if (input.size == 0)
            return fail_cut_off(error);
        size_t expected = ZSTD_decompressStream(inflater->zstd, output, &input);
        if (ZSTD_isError(expected))
            return fail_damaged(error, "zstd says: %s", ZSTD_getErrorName(expected));
        consume(inflater, input.pos);
        inflater->frame_ended = expected == 0;
    }
    return true;
}

bool inflater_read(struct inflater *inflater, struct buffer *plain, struct error *error) {
    ZSTD_outBuffer output = {buffer_reserve(plain, PLAIN_BYTES), PLAIN_BYTES, 0};
    if (!decompress(inflater, &output, error))
        return false;
    plain->size += output.pos;
    return output.pos > 0 || fail_damaged(error, "its entries end too soon");
}

bool inflater_finish(struct inflater *inflater, struct error *error) {
    char digest[DIGEST_SIZE];
    ZSTD_outBuffer surplus = {digest, 1, 0};
    size_t frame_size = DIGEST_FRAME_START.size + DIGEST_SIZE;
    if (!decompress(inflater, &surplus, error) || !fill(inflater, frame_size + 1, error))
        return false;
    if (unused(inflater).size < frame_size)
        return fail_cut_off(error);
    if (surplus.pos > 0 || unused(inflater).size > frame_size)
        return fail_damaged(error, "other bytes follow its end");
    bool framed = slice_starts_with(unused(inflater), DIGEST_FRAME_START);
    consume(inflater, DIGEST_FRAME_START.size);
    EVP_DigestFinal_ex(inflater->digest, (uint8_t *)digest, nullptr);
    return (framed && slice_equal(unused(inflater), (struct slice){digest, sizeof digest})) ||
           fail_damaged(error, "its SHA-256 does not match");
}
