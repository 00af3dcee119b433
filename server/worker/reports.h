/* What a worker tells the front: a step's outputs and its end, or an error. Any thread. */
#pragma once

#include "server/worker/step_queue.h"

/* `parts` may be NULL. */
void report_packet(struct packet_header header, const struct bytes parts[PACKET_PARTS]);

struct packet_header report_header(const struct worker_job *job, enum packet_kind kind);

/* `missing_files` may be NULL. */
void report_error(struct packet_header header, const struct error *err,
                  const struct string_set *missing_files);

/* Waits for the step's frame to be encoded, and ends with its PACKET_STEP_END. */
void report_step(const struct step *step);

/* Free the result. */
char *json_print_and_delete(cJSON *json);
