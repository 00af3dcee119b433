/* Answers to questions about a frame. The drawing thread calls this. */
#pragma once

#include "protocol/message.h"
#include "renderer/render_job.h"

/* Before the job is opened: gives it the outputs that the answer needs. */
void question_adjust_job(const struct question *question, struct job *job);

/* Returns NULL on failure. The caller owns the result. */
cJSON *question_answer(const struct question *question, const struct job *job,
                       struct render_job *open, struct string_set *missing_files,
                       struct error *err);
