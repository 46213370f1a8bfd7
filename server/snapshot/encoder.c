#include "snapshot/encoder.h"

#include "snapshot/layout.h"
#include "store/numbers.h"

#include <openssl/evp.h>
#include <zstd.h>

/* Keys and hashes hardly repeat, so higher levels gain a few percent for twice the time. */
enum { LEVEL = 1, PIECE_BYTES = 256 * KIB };

struct encoder {
    struct snapshot_sink sink;
    ZSTD_CCtx *zstd;
    EVP_MD_CTX *digest;
    struct buffer plain;
    struct buffer packed;
    int64_t entries;
};

static bool hand_over(struct encoder *encoder, struct slice bytes, struct error *error) {
    return encoder->sink.write(encoder->sink.context, bytes, encoder->entries, error);
}

static bool emit(struct encoder *encoder, struct slice bytes, struct error *error) {
    EVP_DigestUpdate(encoder->digest, bytes.data, bytes.size);
    return hand_over(encoder, bytes, error);
}

static bool compress(struct encoder *encoder, ZSTD_EndDirective directive, struct error *error) {
    ZSTD_inBuffer input = {encoder->plain.data, encoder->plain.size, 0};
    encoder->plain.size = 0;
    size_t unwritten;
    do {
        ZSTD_outBuffer output = {buffer_reserve(&encoder->packed, PIECE_BYTES), PIECE_BYTES, 0};
        unwritten = ZSTD_compressStream2(encoder->zstd, &output, &input, directive);
        if (ZSTD_isError(unwritten))
            return fail(error, ERROR_SYSTEM, "cannot compress: %s", ZSTD_getErrorName(unwritten));
        if (!emit(encoder, (struct slice){output.dst, output.pos}, error))
            return false;
    } while (directive == ZSTD_e_end ? unwritten > 0 : input.pos < input.size);
    return true;
}

static void put_item(struct encoder *encoder, struct entry entry) {
    put_sized(&encoder->plain, entry.key);
    put_sized(&encoder->plain, entry.bytes);
}

static bool write_entries(struct encoder *encoder, struct entry_source entries,
                          struct error *error) {
    for (struct entry entry; entries.next(entries.context, &entry, error); encoder->entries++) {
        put_item(encoder, entry);
        if (!entry.key.data)
            return compress(encoder, ZSTD_e_end, error);
        if (entry.bytes.size > LIMIT_SNAPSHOT_ENTRY_BYTES)
            return fail(error, ERROR_TOO_LARGE, "one key's rows take more than %ld MiB",
                        LIMIT_SNAPSHOT_ENTRY_BYTES / MIB);
        if (encoder->plain.size >= PIECE_BYTES && !compress(encoder, ZSTD_e_continue, error))
            return false;
    }
    return false;
}

static bool write_digest(struct encoder *encoder, struct error *error) {
    char digest[DIGEST_SIZE];
    if (!emit(encoder, DIGEST_FRAME_START, error))
        return false;
    EVP_DigestFinal_ex(encoder->digest, (uint8_t *)digest, nullptr);
    return hand_over(encoder, (struct slice){digest, sizeof digest}, error);
}

bool snapshot_encode(const struct manifest *manifest, struct entry_source entries,
                     struct snapshot_sink sink, struct error *error) {
    struct encoder encoder = {sink, ZSTD_createCCtx(), .digest = EVP_MD_CTX_new()};
    bool written = (encoder.zstd && encoder.digest &&
                    EVP_DigestInit_ex(encoder.digest, EVP_sha256(), nullptr)) ||
                   fail(error, ERROR_SYSTEM, "cannot set up zstd and SHA-256");
    if (written) {
        ZSTD_CCtx_setParameter(encoder.zstd, ZSTD_c_compressionLevel, LEVEL);
        buffer_append_slice(&encoder.plain, SNAPSHOT_TITLE);
        put_item(&encoder, manifest_encode(manifest, &encoder.packed));
        encoder.packed.size = 0;
        written = write_entries(&encoder, entries, error) && write_digest(&encoder, error);
    }
    ZSTD_freeCCtx(encoder.zstd);
    EVP_MD_CTX_free(encoder.digest);
    buffer_free(&encoder.plain);
    buffer_free(&encoder.packed);
    return written;
}
