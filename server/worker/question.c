#include "server/worker/question.h"

#include <inttypes.h>

cJSON *question_answer(const struct question *question, struct render_job *job,
                       struct string_set *missing_files, struct error *err)
{
    size_t frame_count = render_job_frame_count(job);
    if (question->frame >= frame_count) {
        error_set(err, ERROR_BAD_REQUEST, "there is no frame %" PRIu64 ": the job's last is %zu",
                  question->frame, frame_count - 1);
        return NULL;
    }
    size_t index = render_job_place_in_sequence(job, question->frame);
    switch (question->kind) {
    case QUESTION_PLAN:
        return render_job_describe_plan(job, index, err);
    case QUESTION_OUTLINE:
        return render_job_describe_outline(job, index, err);
    case QUESTION_INFO:
        return render_job_describe_model(job, missing_files, err);
    case QUESTION_NONE:
        break;
    }
    error_set(err, ERROR_BAD_REQUEST, "the job asks no question");
    return NULL;
}
