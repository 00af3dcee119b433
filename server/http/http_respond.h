/* Responses: the headers that all of them have, and the status of each error. */
#pragma once

#include "server/http/http_exchange.h"

/* Each takes over the response or the JSON. */
void exchange_respond(struct exchange *exchange, unsigned status, const char *content_type,
                      struct MHD_Response *response);
void exchange_respond_json(struct exchange *exchange, unsigned status, cJSON *json);
struct MHD_Response *response_from_text(char *text);

/* Responds with the error object `reply`, or on Drake's route, with Drake's form of it. */
void exchange_respond_error(struct exchange *exchange, cJSON *reply, const struct error *err);
void exchange_fail(struct exchange *exchange, const struct error *err);

/* For an error to which HTTP gives a more exact status than its code does. */
void exchange_fail_with_status(struct exchange *exchange, unsigned status, const struct error *err);
