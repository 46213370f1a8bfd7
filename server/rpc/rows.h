/* Rows as replies show them. */
#pragma once

#include "rpc/call.h"

/* The flags are those of WIRE_FLAGS. Fails the call on a bad row, unless they say partial. */
bool write_row(struct call *call, const struct row *row, unsigned flags);
