/* `check --connect`: tries what each table and stream will ask of Kafka, and prints a line for each
 * thing tried. It changes nothing that a running server uses. */
#pragma once

#include "config/config.h"

/* False if anything would keep the server from working. */
bool connect_and_report(const struct config *config, struct error *error);
