/* The bytes of a snapshot, which docs/snapshots.md specifies. Private to this folder.
 *
 *   a zstd frame       the title, the manifest's entry, each entry by key, an item with no key
 *   a skippable frame  the SHA-256 of every byte before it
 *   item               the key's size (4), the key, the entry's size (4), the entry */
#pragma once

#include "base/bytes.h"

#include <openssl/sha.h>

#define SNAPSHOT_TITLE SLICE("ktabled snapshot")
#define ZSTD_FRAME_START SLICE("\x28\xb5\x2f\xfd")
#define DIGEST_FRAME_START SLICE("\x50\x2a\x4d\x18\x20\0\0\0")

enum { DIGEST_SIZE = SHA256_DIGEST_LENGTH, WINDOW_LOG_MAX = 23 };
