/* Answers to questions about a frame. The drawing thread calls this. */
#pragma once

#include "protocol/message.h"
#include "renderer/render_job.h"

/* Returns NULL on failure. The caller owns the result. */
cJSON *question_answer(const struct question *question, struct render_job *job,
                       struct string_set *missing_files, struct error *err);
