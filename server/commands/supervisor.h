/* What systemd is told, through $NOTIFY_SOCKET. Without that variable nothing is sent. */
#pragma once

#include "service/service.h"

/* Sends lines such as "READY=1". It never blocks, and a failure is only logged. */
void supervisor_notify(const char *lines);

/* Says that the loop is alive, and in one line how the tables and streams are doing. */
void supervisor_report(const struct service *service);
