/* Digests, in lower-case hex. */
#include "expr/node.h"

#include "base/memory.h"

#include <stdlib.h>

/* OpenSSL 3's newer interface allocates for every digest, which doubles the cost of a short one. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/hmac.h>
#include <openssl/sha.h>

struct hmac {
    HMAC_CTX *context;
    const char *secret; /* the one that the context is keyed with */
};

void hmac_free(struct hmac *hmac) {
    if (hmac)
        HMAC_CTX_free(hmac->context);
    free(hmac);
}

static bool evaluate_input(const struct expr *operand, struct evaluation *evaluation,
                           struct value *input) {
    return expr_evaluate(operand, TYPE_TEXT, evaluation, input) &&
           (input->kind != VALUE_NULL ||
            refuse_null(input, "so it has no digest", evaluation->error));
}

/* Worked out, not looked up, so that the compiler can do sixteen at a time. */
static inline char hex_digit(uint8_t half) {
    return (char)(half + (half < 10 ? '0' : 'a' - 10));
}

static inline bool give_hex(const uint8_t *digest, size_t size, struct evaluation *evaluation,
                            struct value *result) {
    char *restrict hex = arena_take(&evaluation->scratch, 2 * size);
    for (size_t i = 0; i < size; i++) {
        hex[2 * i] = hex_digit(digest[i] >> 4);
        hex[2 * i + 1] = hex_digit(digest[i] & 15);
    }
    *result = value_text((struct slice){hex, 2 * size});
    return true;
}

static bool evaluate_sha1(const struct expr *expr, struct evaluation *evaluation,
                          struct value *result) {
    if (!evaluate_input(expr->operands, evaluation, result))
        return false;
    uint8_t digest[SHA_DIGEST_LENGTH];
    SHA_CTX context;
    SHA1_Init(&context);
    SHA1_Update(&context, result->bytes.data, result->bytes.size);
    SHA1_Final(digest, &context);
    return give_hex(digest, sizeof digest, evaluation, result);
}

static bool evaluate_sha256(const struct expr *expr, struct evaluation *evaluation,
                            struct value *result) {
    if (!evaluate_input(expr->operands, evaluation, result))
        return false;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256_CTX context;
    SHA256_Init(&context);
    SHA256_Update(&context, result->bytes.data, result->bytes.size);
    SHA256_Final(digest, &context);
    return give_hex(digest, sizeof digest, evaluation, result);
}

static bool start_hmac(struct hmac *hmac, struct slice secret) {
    if (hmac->secret == secret.data)
        return HMAC_Init_ex(hmac->context, nullptr, 0, nullptr, nullptr);
    bool keyed = hmac->context &&
                 HMAC_Init_ex(hmac->context, secret.data, (int)secret.size, EVP_sha256(), nullptr);
    hmac->secret = keyed ? secret.data : nullptr;
    return keyed;
}

/* The parser makes the first operand a literal that holds the secret. */
static bool evaluate_hmac(const struct expr *expr, struct evaluation *evaluation,
                          struct value *result) {
    if (!evaluate_input(expr->operands->next, evaluation, result))
        return false;
    if (!evaluation->hmac) {
        evaluation->hmac = allocate(1, sizeof *evaluation->hmac);
        evaluation->hmac->context = HMAC_CTX_new();
    }
    struct hmac *hmac = evaluation->hmac;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    if (!start_hmac(hmac, expr->operands->literal.bytes) ||
        !HMAC_Update(hmac->context, (const uint8_t *)result->bytes.data, result->bytes.size) ||
        !HMAC_Final(hmac->context, digest, nullptr))
        return fail(evaluation->error, ERROR_UNAVAILABLE, "OpenSSL cannot compute an HMAC-SHA256");
    return give_hex(digest, sizeof digest, evaluation, result);
}

/* clang-format off */
const struct operation
    operation_sha1 = {"sha1", 1, 1, TYPE_TEXT, {TYPE_TEXT}, .evaluate = evaluate_sha1},
    operation_sha256 = {"sha256", 1, 1, TYPE_TEXT, {TYPE_TEXT}, .evaluate = evaluate_sha256},
    operation_hmac_sha256 = {"hmac_sha256", 2, 2, TYPE_TEXT, {TYPE_TEXT, TYPE_TEXT}, .evaluate = evaluate_hmac};
/* clang-format on */
