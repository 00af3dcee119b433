/* What the workers have found out about the machine's GPUs, gathered in the front. */
#pragma once

#include "server/ipc/channel.h"

/* Adds a worker's findings to `known`, and logs each GPU that has turned out to be unusable. */
void gpus_note_report(struct gpu_survey *known, const struct device_report *report);

/* For `status`: the unusable ones. The caller owns the list. */
cJSON *gpus_describe_unusable(const struct gpu_survey *known);
