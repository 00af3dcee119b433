/* The table of routes, and the guards before them. */
#pragma once

#include "server/http/http_exchange.h"

/* Checks the request's headers, and either responds or sets `answer`. */
void exchange_route(struct exchange *exchange, const char *method);
