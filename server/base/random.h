/* Names that no other process will come up with. */
#pragma once

struct token {
    char text[17]; /* 16 hex digits */
};

struct token random_token();
