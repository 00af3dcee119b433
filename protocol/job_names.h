/* What the hooks of a job's fields share while it is read. */
#pragma once

#include "protocol/field.h"
#include "protocol/job_parents.h"
#include "protocol/limits.h"

#include <ctype.h>
#include <string.h>

/* Names are in the order of the job's own lists. */
struct job_names {
    struct job *job;
    struct string_set materials, objects, cameras;
    size_t *object_places;   /* for each of `objects`, its place in scene.objects */
    size_t *frame_giving_id; /* for each object, the last frame that did, counted from 1 */
    size_t frames_read;
    struct parent_search parents;
    bool turntable; /* known before `frames` is read */
};

static inline struct job_names *names_of(const struct field_reader *reader)
{
    return reader->context;
}

/* Whether a file's name can start with it. */
static inline bool is_image_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (iscntrl((unsigned char)*at) || *at == '/' || *at == '\\')
            return false;
    return name[0] != '.' && strlen(name) <= LONGEST_IMAGE_NAME;
}
