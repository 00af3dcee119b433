/* The daemon's account of itself. The caller owns each result. */
#pragma once

#include "server/front/server.h"

/* The reply to `status`. */
cJSON *status_describe(const struct server *server, const char *id);

/* For /healthz, which anyone may read. */
cJSON *status_describe_health(const struct server *server);

/* For /metrics, in Prometheus's text format. */
char *status_print_metrics(const struct server *server);
