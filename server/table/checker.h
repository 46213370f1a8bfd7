/* Checks a generation from end to end in a thread of its own, while it is already in use. Damage is
 * left marked on the generation. */
#pragma once

#include "store/generation.h"

struct checker;

/* The subject must outlive the checker. */
struct checker *checker_start(const char *subject, struct generation *generation);

/* Cancels it if need be, and frees it. */
void checker_end(struct checker *checker);
