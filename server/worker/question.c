#include "server/worker/question.h"

#include "protocol/job_views.h"

#include <inttypes.h>
#include <string.h>

void question_adjust_job(const struct question *question, struct job *job)
{
    static struct job_output radiance = {"radiance", CHANNEL_RADIANCE, .format = FORMAT_NPY};
    if (question->kind == QUESTION_PICK || question->kind == QUESTION_MESH) {
        job->outputs = &radiance;
        job->output_count = 1;
    }
}

static bool find_view(const struct job *job, const char *name, size_t *view, struct error *err)
{
    for (*view = 0; *view < job_view_count(job); ++*view) {
        const char *own = job_view(job, *view).name;
        if (!name[0] || (own && strcmp(own, name) == 0))
            return true;
    }
    return FAIL(err, ERROR_BAD_REQUEST, "the job has no camera \"%s\" among its cameras", name);
}

static cJSON *answer_pick(const struct question *question, const struct job *job,
                          struct render_job *open, size_t index, struct error *err)
{
    size_t place;
    if (!find_view(job, question->view, &place, err))
        return NULL;
    struct job_view view = job_view(job, place);
    if (question->x < (uint64_t)view.width && question->y < (uint64_t)view.height)
        return render_job_describe_pixel(open, index, place, (int)question->x, (int)question->y,
                                         err);
    error_set(err, ERROR_BAD_REQUEST,
              "there is no pixel %" PRIu64 ",%" PRIu64 ": the image is %d x %d", question->x,
              question->y, view.width, view.height);
    return NULL;
}

cJSON *question_answer(const struct question *question, const struct job *job,
                       struct render_job *open, struct string_set *missing_files, struct error *err)
{
    size_t frame_count = render_job_frame_count(open);
    if (question->frame >= frame_count) {
        error_set(err, ERROR_BAD_REQUEST, "there is no frame %" PRIu64 ": the job's last is %zu",
                  question->frame, frame_count - 1);
        return NULL;
    }
    size_t index = render_job_place_in_sequence(open, question->frame);
    switch (question->kind) {
    case QUESTION_PLAN:
        return render_job_describe_plan(open, index, err);
    case QUESTION_PICK:
        return answer_pick(question, job, open, index, err);
    case QUESTION_OUTLINE:
        return render_job_describe_outline(open, index, err);
    case QUESTION_MESH:
        return render_job_describe_mesh(open, index, question->of, err);
    case QUESTION_INFO:
        return render_job_describe_model(open, missing_files, err);
    case QUESTION_NONE:
        break;
    }
    error_set(err, ERROR_BAD_REQUEST, "the job asks no question");
    return NULL;
}
