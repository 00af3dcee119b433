/* One job from request to last reply, with the uploads and retries that it takes. */
#pragma once

#include "clients/deferctl/session/local_job.h"
#include "protocol/job_views.h"

/* Which image this is comes from the job and the order of arrival, never from the server's text. */
struct image_reply {
    size_t frame, view, output; /* the last is a place in the job's outputs */
    const cJSON *header;
    struct bytes file;
};

struct exchange {
    bool (*on_image)(void *context, const struct image_reply *image, struct error *err);
    void *context;
    const cJSON *question; /* a request to send the job with, for an answer in place of images */
    const char *watch;     /* the key by which a viewer follows this job, or NULL */
    struct reply last; /* `done`, or the server's error if there was one; the caller releases it */
    /* Places among all images of all frames, so a stack counts as an image of each frame. */
    size_t skipped;        /* by the latest request, which resumed the job after them */
    size_t received;       /* those, and its replies */
    size_t delivered;      /* given to `on_image` */
    size_t frame_count;    /* as the server says */
    cJSON *early_warnings; /* from the frames' headers; exchange_run adds them to `done` */
};

/* Calls `on_image` once for each image of each frame, or for a stack with the last, in order.
 * Tries again for a while if the server is busy or goes away, from the frame that it had reached.
 */
bool exchange_run(struct exchange *exchange, struct local_job *local, struct connection *server,
                  struct error *err);

/* The warnings of `done`, if it came. */
void exchange_collect_warnings(const struct exchange *exchange, struct string_set *warnings);
void exchange_say_warnings(const struct exchange *exchange);
