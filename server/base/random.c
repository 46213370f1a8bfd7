#include "base/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct token random_token() {
    uint64_t bits;
    if (getentropy(&bits, sizeof bits) != 0)
        abort();
    struct token token;
    snprintf(token.text, sizeof token.text, "%016" PRIx64, bits);
    return token;
}
