/* The reader and the framer, against what msgpack-c's packer writes. */
#include "base/bytes.h"
#include "proto/message.h"

#include <criterion/criterion.h>

static struct buffer packed;
static msgpack_packer packer = {&packed, buffer_write};

static void release() {
    buffer_free(&packed);
}

TestSuite(wire, .fini = release);

/* The one token that was packed since the last call. */
static struct wire_token read_back(enum wire_type type) {
    struct wire_reader reader = {packed.data, packed.data + packed.size};
    struct wire_token token;
    for (const char *end = reader.at; end < reader.end && end < reader.at + 20; end++)
        cr_assert_not(wire_next(&(struct wire_reader){reader.at, end}, &token));
    cr_assert(wire_read(&reader, type, &token));
    cr_assert_eq(reader.at, reader.end);
    packed.size = 0;
    return token;
}

Test(wire, numbers_of_every_width) {
    for (int bits = 0; bits < 64; bits++) {
        for (uint64_t edge = UINT64_C(1) << bits, n = edge - 1; n <= edge; n++) {
            msgpack_pack_uint64(&packer, n);
            cr_assert_eq(read_back(WIRE_NATURAL).natural, n);
            int64_t negative = -(int64_t)(n & INT64_MAX) - 1;
            msgpack_pack_int64(&packer, negative);
            cr_assert_eq(read_back(WIRE_NEGATIVE).negative, negative);
        }
    }
    msgpack_pack_fix_int32(&packer, 7);
    cr_assert_eq(read_back(WIRE_NATURAL).natural, 7);
    msgpack_pack_float(&packer, -1.5F);
    cr_assert_eq(read_back(WIRE_REAL).real, -1.5);
    msgpack_pack_double(&packer, 0.1);
    cr_assert_eq(read_back(WIRE_REAL).real, 0.1);
    msgpack_pack_true(&packer);
    cr_assert_eq(read_back(WIRE_BOOL).natural, 1);
}

Test(wire, sizes_of_every_width) {
    static const char body[65537];
    for (size_t edge = 1; edge < sizeof body; edge *= 2) {
        for (size_t size = edge - 1; size <= edge; size++) {
            msgpack_pack_str_with_body(&packer, body, size);
            cr_assert_eq(read_back(WIRE_STR).natural, size);
            msgpack_pack_bin_with_body(&packer, body, size);
            cr_assert_eq(read_back(WIRE_BIN).natural, size);
            msgpack_pack_ext_with_body(&packer, body, size, 9);
            struct wire_token ext = read_back(WIRE_EXT);
            cr_assert(ext.natural == size + 1 && ext.body[0] == 9);
            msgpack_pack_array(&packer, size);
            cr_assert_eq(read_back(WIRE_ARRAY).natural, size);
            msgpack_pack_map(&packer, size);
            cr_assert_eq(read_back(WIRE_MAP).natural, size);
        }
    }
}

static enum wire_status frame(struct wire_framer *framer, size_t arrived, size_t limit) {
    size_t size = 0;
    enum wire_status status =
        wire_frame(framer, (struct ktable_bytes){packed.data, arrived}, limit, &size);
    cr_assert_eq(size, status == WIRE_OK ? arrived : 0);
    return status;
}

Test(wire, a_frame_ends_at_its_last_byte_and_may_just_fill_the_limit) {
    wire_begin_request(&packer, 70000, "get");
    msgpack_pack_array(&packer, 2);
    msgpack_pack_map(&packer, 1);
    msgpack_pack_double(&packer, 1);
    msgpack_pack_array(&packer, 0);
    wire_write_text(&packer, "a key that is too long for the shortest form");

    struct wire_framer framer = {};
    for (size_t arrived = 0; arrived < packed.size; arrived++)
        cr_assert_eq(frame(&framer, arrived, packed.size), WIRE_INCOMPLETE);
    cr_assert_eq(frame(&framer, packed.size, packed.size), WIRE_OK);
    cr_assert_eq(frame(&framer, packed.size - 30, packed.size - 1), WIRE_OVERSIZED);
}
