/* A job that came over HTTP, and its response: one image, a streamed tar, or an error. */
#pragma once

#include "server/front/ticket.h"
#include "server/http/http_exchange.h"

/* Empties the submission, and takes over the exchange's `answer`. */
void http_job_submit(struct exchange *exchange, struct submission *submission);

/* Cancels the job if it is still running. Accepts NULL. */
void http_job_destroy(struct http_job *job);
