#include "clients/deferctl/test/test.h"

#include "base/memory.h"
#include "clients/deferctl/session/terminal.h"
#include "clients/deferctl/test/explain.h"
#include "clients/deferctl/test/suite.h"
#include "protocol/job_only_frame.h"
#include "protocol/job_views.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MODEL_SIDE = 512 };

struct trial {
    const struct suite_job *job;
    const struct options *options;
    struct connection *server;
    struct outcome *outcome;
    struct local_job local;
    char *baseline_folder;
    struct recording baseline, fresh;
};

static void fail_trial(struct trial *trial, char *summary)
{
    trial->outcome->status = STATUS_DIFFERENT;
    trial->outcome->summary = summary;
}

static bool find_changes(struct trial *trial, const struct recording *fresh, const char *title,
                         struct changes *changes, struct error *err)
{
    const struct optional_number *own = &trial->local.job.test_tolerance;
    changes->tolerance = own->given ? own->value : trial->options->tolerance.value;
    changes->gallery = trial->options->report && title ? trial->outcome : NULL;
    changes->gallery_title = title;
    changes->subjects.one_model = trial->job->is_model;
    return changes_find(changes, &trial->baseline, fresh, err);
}

static bool show_pictures(struct trial *trial, size_t frame, struct error *err)
{
    return !trial->options->report ||
           gallery_add_pictures(trial->outcome, &trial->baseline, &trial->fresh, frame, err);
}

/* The baseline's, with today's near and far. */
static cJSON *old_camera(const struct trial *trial, size_t frame)
{
    const struct job *job = &trial->local.job;
    cJSON *camera = cJSON_Duplicate(trial->baseline.cameras[frame], true);
    const struct job_camera *given = job_frame_camera(job, job_place_in_sequence(job, frame), 0);
    cJSON_DeleteItemFromObject(camera, "near");
    cJSON_DeleteItemFromObject(camera, "far");
    if (given->near.given)
        cJSON_AddNumberToObject(camera, "near", given->near.value);
    if (given->far.given)
        cJSON_AddNumberToObject(camera, "far", given->far.value);
    return camera;
}

static void list_old_cameras(struct trial *trial)
{
    const struct job *job = &trial->local.job;
    bool listed = job->frames.sequence == SEQUENCE_LIST;
    size_t first = job_place_in_sequence(job, 0), end = first + trial->baseline.frame_count;
    const cJSON *entry =
        listed ? cJSON_GetArrayItem(cJSON_GetObjectItem(trial->local.json, "frames"), (int)first)
               : NULL;
    cJSON *frames = cJSON_CreateArray();
    for (size_t i = first; i < end; i++, entry = entry ? entry->next : NULL) {
        cJSON *frame = entry ? cJSON_Duplicate(entry, true) : cJSON_CreateObject();
        cJSON_DeleteItemFromObject(frame, "cameras");
        member_set(frame, "camera", old_camera(trial, i - first));
        if (job->frames.sequence == SEQUENCE_ANIMATE)
            cJSON_AddNumberToObject(
                frame, "time", job->frames.animate.start + (double)i / job->frames.animate.fps);
        cJSON_AddItemToArray(frames, frame);
    }
    member_set(trial->local.json, "frames", frames);
    cJSON_DeleteItemFromObject(trial->local.json, "only_frame");
}

static void pin_cameras(struct trial *trial)
{
    const cJSON *pivot = cJSON_GetObjectItem(trial->baseline.manifest, "pivot");
    if (pivot && trial->local.job.frames.sequence == SEQUENCE_SPIN) {
        member_set(trial->local.json, "camera", old_camera(trial, 0));
        member_set(cJSON_GetObjectItem(trial->local.json, "frames"), "pivot",
                   cJSON_Duplicate(pivot, true));
    } else {
        list_old_cameras(trial);
    }
    member_set(trial->local.json, "width", cJSON_CreateNumber(trial->baseline.width));
    member_set(trial->local.json, "height", cJSON_CreateNumber(trial->baseline.height));
    cJSON_DeleteItemFromObject(trial->local.json, "cameras");
}

/* From another place everything differs, and a camera that frames the scene moves with any object.
 * A second render from the baseline's camera tells what else has changed. */
static bool explain_from_old_camera(struct trial *trial, const char *move, struct error *err)
{
    struct recording again = {0};
    struct changes changes = {0};
    struct string_set repeated_warnings = {0};
    pin_cameras(trial);
    bool ok =
        recording_render(&again, &trial->local, false, trial->server, &repeated_warnings, err) &&
        find_changes(trial, &again, ", from the baseline's camera", &changes, err);
    if (ok && changes.failed_frames) {
        char *rest = explain_changes(&changes);
        /* A bare model's camera is none of the user's making. */
        fail_trial(trial, trial->job->is_model
                              ? memory_printf("%s", rest)
                              : memory_printf("%s; from where it was, %s", move, rest));
        explain_details(&changes, &again, &trial->outcome->details);
        free(rest);
    } else if (ok) {
        fail_trial(trial, memory_printf("%s; the scene did not change", move));
    }
    string_set_release(&repeated_warnings);
    changes_release(&changes);
    recording_release(&again);
    return ok;
}

static bool compare_with_baseline(struct trial *trial, struct error *err)
{
    const struct recording *old = &trial->baseline, *new = &trial->fresh;
    if (old->width != new->width || old->height != new->height) {
        fail_trial(trial, memory_printf("the size changed from %dx%d to %dx%d", old->width,
                                        old->height, new->width, new->height));
        return show_pictures(trial, 0, err);
    }
    if (old->frame_count != new->frame_count) {
        fail_trial(trial, memory_printf("the number of frames changed from %zu to %zu",
                                        old->frame_count, new->frame_count));
        return show_pictures(trial, 0, err);
    }
    char *move = explain_camera(old, new);
    struct changes changes = {0};
    bool ok = find_changes(trial, new, move ? NULL : "", &changes, err);
    if (ok && changes.failed_frames && move) {
        ok = show_pictures(trial, changes.first_failed_frame, err) &&
             explain_from_old_camera(trial, move, err);
    } else if (ok && changes.failed_frames) {
        fail_trial(trial, explain_changes(&changes));
        explain_details(&changes, new, &trial->outcome->details);
    }
    changes_release(&changes);
    free(move);
    return ok;
}

static bool has_baseline(const struct trial *trial)
{
    char *manifest = memory_printf("%s/" MANIFEST_NAME, trial->baseline_folder);
    bool found = access(manifest, F_OK) == 0 || errno != ENOENT;
    free(manifest);
    return found;
}

static bool try_view(struct trial *trial, struct error *err)
{
    bool update = trial->options->update;
    if (!recording_render(&trial->fresh, &trial->local, update, trial->server,
                          &trial->outcome->warnings, err))
        return false;
    if (update)
        return recording_save(&trial->fresh, trial->baseline_folder, err);
    if (has_baseline(trial))
        return recording_open(&trial->baseline, trial->baseline_folder, err) &&
               compare_with_baseline(trial, err);
    char *folder = text_harmless(trial->baseline_folder);
    fail_trial(trial, memory_printf("the baseline is missing; --update writes it to %s", folder));
    free(folder);
    return true;
}

/* `holder` is a job or a frame. */
static void drop_other_cameras(const cJSON *holder, const char *name)
{
    cJSON *cameras = cJSON_GetObjectItem(holder, "cameras");
    for (cJSON *camera = cameras ? cameras->child : NULL, *next; camera; camera = next) {
        next = camera->next;
        if (strcmp(camera->string, name) != 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(cameras, camera));
    }
}

/* As a job of its own, with its baseline in a folder of its name. */
static bool try_camera(struct trial *trial, const cJSON *whole_job, const char *name,
                       struct error *err)
{
    cJSON_Delete(trial->local.json);
    trial->local.json = cJSON_Duplicate(whole_job, true);
    drop_other_cameras(trial->local.json, name);
    const cJSON *frame;
    cJSON_ArrayForEach (frame, cJSON_GetObjectItem(trial->local.json, "frames"))
        drop_other_cameras(frame, name);

    struct outcome *outcome = trial->outcome, own = {0};
    char *job_folder = trial->baseline_folder;
    trial->baseline_folder = memory_printf("%s/%s", job_folder, name);
    trial->outcome = &own;
    bool ok = try_view(trial, err);
    outcome_add_view(outcome, &own, name);
    recording_release(&trial->baseline);
    recording_release(&trial->fresh);
    free(trial->baseline_folder);
    trial->baseline_folder = job_folder;
    trial->outcome = outcome;
    return ok;
}

/* From above and below in turn, so that a surface faces one of them whichever way it looks. */
static void add_standard_views(cJSON *job)
{
    cJSON *frames = cJSON_AddArrayToObject(job, "frames");
    for (int i = 0; i < 4; i++) {
        cJSON *frame = cJSON_CreateObject();
        cJSON *orbit = cJSON_AddObjectToObject(cJSON_AddObjectToObject(frame, "camera"), "orbit");
        cJSON_AddNumberToObject(orbit, "azimuth", 30 + 90 * i);
        cJSON_AddNumberToObject(orbit, "elevation", i % 2 ? -25 : 25);
        cJSON_AddItemToArray(frames, frame);
    }
    member_set(job, "width", cJSON_CreateNumber(MODEL_SIDE));
    member_set(job, "height", cJSON_CreateNumber(MODEL_SIDE));
}

static bool run_trial(struct trial *trial, struct error *err)
{
    if (!local_job_load(&trial->local, trial->job->path, trial->options, trial->server, err))
        return false;
    if (trial->job->is_model)
        add_standard_views(trial->local.json);
    if (!trial->local.job.camera_count)
        return try_view(trial, err);
    cJSON *whole_job = cJSON_Duplicate(trial->local.json, true);
    const cJSON *camera;
    bool ok = true;
    cJSON_ArrayForEach (camera, cJSON_GetObjectItem(whole_job, "cameras"))
        ok = ok && try_camera(trial, whole_job, camera->string, err);
    cJSON_Delete(whole_job);
    return ok;
}

static void test_job(const struct options *options, struct connection *server,
                     const struct suite *suite, size_t place, struct outcome *outcome)
{
    const struct suite_job *job = &suite->jobs[place];
    double start = clock_seconds();
    outcome->name = memory_printf("%s", job->name);
    struct trial trial = {.job = job,
                          .options = options,
                          .server = server,
                          .outcome = outcome,
                          .baseline_folder = memory_printf("%s/%s", suite->baselines, job->name)};
    struct error err = {0};
    if (!run_trial(&trial, &err)) {
        char *cause = error_describe(&err);
        free(outcome->summary);
        outcome->summary = text_harmless(cause);
        outcome->status = STATUS_ERROR;
        free(cause);
    }
    outcome->seconds = clock_seconds() - start;
    recording_release(&trial.baseline);
    recording_release(&trial.fresh);
    local_job_release(&trial.local);
    free(trial.baseline_folder);
}

static void say_outcome(const struct outcome *outcome, bool update)
{
    for (size_t i = 0; i < outcome->warnings.count; i++)
        say(stderr, "deferctl: warning: %s: %s", outcome->name, outcome->warnings.items[i]);
    char *summary = text_for_terminal(outcome->summary ? outcome->summary : "");
    if (outcome->status == STATUS_OK)
        say(stdout, "%s %s", update ? "updated" : "ok", outcome->name);
    else if (outcome->status == STATUS_DIFFERENT)
        say(stdout, "FAIL %s: %s", outcome->name, summary);
    else
        say(stderr, "deferctl: %s: %s", outcome->name, summary);
    free(summary);
    for (size_t i = 0; i < outcome->details.count; i++) {
        char *detail = text_for_terminal(outcome->details.items[i]);
        say(stdout, "    %s", detail);
        free(detail);
    }
}

/* They are never removed: the job may only have been renamed, or be on another branch. */
static void say_stale(const struct suite *suite, struct string_set *sentences)
{
    for (size_t i = 0; i < suite->stale.count; i++) {
        const char *name = suite->stale.items[i];
        char *sentence = memory_printf("%s: no job, model or camera has this baseline, in %s/%s",
                                       name, suite->baselines, name);
        say(stdout, "stale %s", sentence);
        string_set_add(sentences, sentence);
        free(sentence);
    }
}

static bool write_reports(const struct options *options, const struct results *results,
                          struct error *err)
{
    char *page = options->report ? memory_printf("%s/index.html", options->report) : NULL;
    bool ok = (!options->junit || report_junit(options->junit, results, err)) &&
              (!page || report_html(page, results, err));
    free(page);
    return ok;
}

static enum exit_status test_jobs(const struct options *options, struct connection *server,
                                  const struct suite *suite, struct error *err)
{
    size_t count = suite->count;
    struct results results = {memory_zeroed(count, sizeof *results.outcomes), .count = count};
    for (size_t i = 0; i < count; i++) {
        test_job(options, server, suite, i, &results.outcomes[i]);
        say_outcome(&results.outcomes[i], options->update);
    }
    say_stale(suite, &results.stale);
    size_t passed = outcomes_with(&results, STATUS_OK);
    say(stdout, "%zu %s, %zu failed", passed, options->update ? "updated" : "passed",
        count - passed);
    bool ok = write_reports(options, &results, err) && !outcomes_with(&results, STATUS_ERROR);
    for (size_t i = 0; i < count; i++)
        outcome_release(&results.outcomes[i]);
    free(results.outcomes);
    string_set_release(&results.stale);
    return !ok ? STATUS_ERROR : passed < count ? STATUS_DIFFERENT : STATUS_OK;
}

enum exit_status command_test(const struct options *options, struct connection *server,
                              struct error *err)
{
    struct suite suite = {0};
    struct reply greeting = {0};
    enum exit_status status = STATUS_ERROR;
    if (suite_find(&suite, options, err) &&
        connection_status(server, &greeting, err)) /* one line, and not one for each job */
        status = test_jobs(options, server, &suite, err);
    reply_release(&greeting);
    suite_release(&suite);
    return status;
}
