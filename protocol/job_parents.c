#include "protocol/job_parents.h"

#include "protocol/field_messages.h"

struct parent_link {
    const struct job_parent *parent;
    size_t walk; /* the last that came here. Walks are numbered, so that nothing is cleared */
};

static void prepare(struct parent_search *search, struct job *job)
{
    if (search->links)
        return;
    search->links = ARENA_NEW(&job->arena, struct parent_link, job->scene.object_count);
    for (size_t i = 0; i < job->scene.object_count; i++)
        search->links[i].parent = job->scene.objects[i].parent;
}

static bool refuse_cycle(const struct parent_search *search, const struct job *job, size_t start,
                         struct error *err)
{
    struct phrase cycle = {""};
    phrase_add(&cycle, "\"%s\"", job->scene.objects[start].name);
    size_t place = start;
    do {
        phrase_add(&cycle, " is on \"%s\"", search->links[place].parent->object);
        place = search->links[place].parent->place;
        phrase_add(&cycle, "%s", place == start ? "" : ", which");
    } while (place != start);
    error_set(err, ERROR_INVALID_JOB, "the parents form a cycle: %s", cycle.text);
    error_set_path(err, "%s", search->links[start].parent->path);
    return false;
}

/* It stops where a walk after `earlier` has been, which found no cycle from there on. */
static bool walk_up(struct parent_search *search, const struct job *job, size_t place,
                    size_t earlier, struct error *err)
{
    struct parent_link *links = search->links;
    search->walks++;
    for (; links[place].parent && links[place].walk <= earlier; place = links[place].parent->place)
        links[place].walk = search->walks;
    return links[place].walk != search->walks || refuse_cycle(search, job, place, err);
}

bool job_check_parents(struct parent_search *search, struct job *job, struct error *err)
{
    for (size_t i = 0; i < job->scene.object_count; i++) {
        if (!job->scene.objects[i].parent)
            continue;
        prepare(search, job);
        if (!walk_up(search, job, i, 0, err))
            return false;
    }
    return true;
}

bool job_check_frame_parents(struct parent_search *search, struct job *job,
                             const struct job_frame *frame, struct error *err)
{
    for (size_t i = 0; i < frame->change_count; i++) {
        if (frame->changes[i].fields.parent) {
            prepare(search, job);
            search->links[frame->changes[i].place].parent = frame->changes[i].fields.parent;
        }
    }
    size_t earlier = search->walks;
    for (size_t i = 0; i < frame->change_count; i++)
        if (frame->changes[i].fields.parent &&
            !walk_up(search, job, frame->changes[i].place, earlier, err))
            return false;
    for (size_t i = 0; search->links && i < frame->change_count; i++) {
        size_t place = frame->changes[i].place;
        search->links[place].parent = job->scene.objects[place].parent;
    }
    return true;
}
