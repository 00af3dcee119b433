#include "clients/deferctl/render/output_folder.h"

#include "base/memory.h"
#include "clients/deferctl/render/result_file.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/staging.h"
#include "clients/deferctl/session/terminal.h"
#include "protocol/job_only_frame.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define INTERRUPTED_CODE "interrupted"

enum { FRAME_DIGITS = 6 };

/* Whether a reader would take the file for an image of this job or of another. */
static bool looks_like_output(const struct job *job, const char *name)
{
    if (!name_is_image(name))
        return false;
    char *stem = name_stem(name);
    const char *number = name_extension(stem);
    bool alike =
        strlen(number) == 1 + FRAME_DIGITS && strspn(number + 1, "0123456789") == FRAME_DIGITS;
    for (size_t i = 0; !alike && i < job_image_count(job); i++) {
        char *own = job_image_name(job, i);
        alike = strcmp(stem, own) == 0;
        free(own);
    }
    for (size_t i = 0; i < CHANNEL_COUNT; i++)
        alike |= strcmp(stem, channel_names[i]) == 0;
    free(stem);
    return alike;
}

/* The files that look like outputs and are not this run's. */
static void list_strays(const struct output_folder *folder, struct string_set *names)
{
    DIR *listing = opendir(folder->path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (looks_like_output(&folder->local->job, entry->d_name) &&
            !string_set_find(&folder->files, entry->d_name, NULL))
            string_set_add(names, entry->d_name);
    closedir(listing);
}

static bool has_earlier_run(const struct output_folder *folder)
{
    struct stat status;
    if (lstat(folder->result_path, &status) == 0 || lstat(folder->unfinished_path, &status) == 0)
        return true;
    struct string_set strays = {0};
    list_strays(folder, &strays);
    bool found = strays.count;
    string_set_release(&strays);
    return found;
}

static bool claim(struct output_folder *folder, struct error *err)
{
    if (!local_job_check_not_input(folder->local, folder->result_path, err) ||
        !staging_check_replaceable(folder->result_path, err) ||
        !disk_make_folder(folder->path, err) || !staging_claim_folder(folder->path, err))
        return false;
    folder->state = has_earlier_run(folder) ? FOLDER_REPLACING : FOLDER_FILLING;
    return true;
}

bool output_folder_open(struct output_folder *folder, struct error *err)
{
    folder->result_path = memory_printf("%s/" RESULT_NAME, folder->path);
    folder->unfinished_path = memory_printf("%s/" UNFINISHED_RECORD, folder->path);
    return access(folder->path, F_OK) != 0 || claim(folder, err);
}

/* Runs in a signal handler. */
static void end_record_as_interrupted(const void *context)
{
    static const char end[] = "\n],\"error\":{\"type\":\"error\",\"code\":\"" INTERRUPTED_CODE
                              "\",\"message\":\"deferctl was ended by a signal\"}}\n";
    const struct output_folder *folder = context;
    if (write(fileno(folder->unfinished), end, strlen(end)) == (ssize_t)strlen(end))
        rename(folder->unfinished_path, folder->result_path);
}

static void close_record(struct output_folder *folder)
{
    staging_on_signal(NULL, NULL);
    if (folder->unfinished)
        fclose(folder->unfinished);
    folder->unfinished = NULL;
}

/* After a failure the text may be cut anywhere, so it keeps its hidden name. */
static bool flush_record(struct output_folder *folder, struct error *err)
{
    bool ok = disk_append(fileno(folder->unfinished), folder->result_path,
                          buffer_view(&folder->record), err);
    folder->record.size = 0;
    if (!ok)
        close_record(folder);
    return ok;
}

/* The record comes first, so that a kill leaves no image that it does not list. */
static bool publish_staged_image(struct output_folder *folder, struct error *err)
{
    staging_block_signals();
    if (!folder->unfinished && (folder->unfinished = fopen(folder->unfinished_path, "wxe")))
        staging_on_signal(end_record_as_interrupted, folder);
    bool ok = (folder->unfinished || FAIL_ERRNO(err, folder->result_path)) &&
              flush_record(folder, err) && staging_commit(err);
    staging_unblock_signals();
    return ok;
}

/* Free the result. */
static char *path_of(const struct output_folder *folder, const struct image_reply *image)
{
    const struct job *job = &folder->local->job;
    const struct job_output *output = &job->outputs[image->output];
    char number[32] = "";
    if (job_numbers_frames(job) && !output->stack)
        snprintf(number, sizeof number, ".%0*zu", FRAME_DIGITS, image->frame);
    char *name = job_image_name(job, image->view * job->output_count + image->output);
    char *path =
        memory_printf("%s/%s%s%s", folder->path, name, number, format_rows[output->format].suffix);
    free(name);
    return path;
}

bool output_folder_add(struct output_folder *folder, const struct image_reply *image,
                       struct error *err)
{
    char *path = path_of(folder, image);
    bool ok = (folder->state != FOLDER_UNCLAIMED || claim(folder, err)) &&
              local_job_check_not_input(folder->local, path, err) &&
              (disk_is_stream(path) ? staging_write : staging_add)(path, image->file, err);
    if (ok) {
        result_file_add_image(&folder->record, !folder->files.count, image->header, name_base(path),
                              image->file);
        string_set_add(&folder->files, name_base(path));
        ok = folder->state == FOLDER_REPLACING || publish_staged_image(folder, err);
    }
    free(path);
    return ok;
}

static bool end_filling(struct output_folder *folder, const cJSON *last_reply, struct error *err)
{
    result_file_end(&folder->record, last_reply);
    staging_block_signals();
    bool ok =
        flush_record(folder, err) && (rename(folder->unfinished_path, folder->result_path) == 0 ||
                                      FAIL_ERRNO(err, folder->result_path));
    close_record(folder);
    staging_unblock_signals();
    return ok;
}

static void remove_earlier_image(const void *context, const char *path)
{
    const struct output_folder *folder = context;
    if (!local_job_reads(folder->local, path) && access(path, W_OK) == 0)
        unlink(path);
}

static void remove_earlier_images(const void *context, const char *record_path)
{
    result_file_visit_unchanged(record_path, remove_earlier_image, context);
}

static bool end_replacing(struct output_folder *folder, const cJSON *done, struct error *err)
{
    result_file_end(&folder->record, done);
    struct staged_run run = {.folder = folder->path,
                             .record_name = RESULT_NAME,
                             .record = buffer_view(&folder->record),
                             .remove_listed = remove_earlier_images,
                             .context = folder};
    return staging_commit_run(&run, err);
}

static void warn_of_strays(const struct output_folder *folder)
{
    struct string_set strays = {0};
    list_strays(folder, &strays);
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < strays.count; i++) {
        char *path = memory_printf("%s/%s", folder->path, strays.items[i]);
        if (!local_job_reads(folder->local, path) &&
            (count++ == 0 || strcmp(strays.items[i], first) < 0))
            first = strays.items[i];
        free(path);
    }
    if (count == 1)
        say(stderr, "deferctl: warning: %s/%s is not from this run, and not deferctl's to remove",
            folder->path, first);
    else if (count)
        say(stderr,
            "deferctl: warning: %s/%s and %zu more are not from this run, and not deferctl's to "
            "remove",
            folder->path, first, count - 1);
    string_set_release(&strays);
}

bool output_folder_finish(struct output_folder *folder, const cJSON *done, struct error *err)
{
    if (folder->state == FOLDER_FILLING)
        return end_filling(folder, done, err);
    if (!end_replacing(folder, done, err))
        return false;
    warn_of_strays(folder);
    return true;
}

void output_folder_abandon(struct output_folder *folder, const struct reply *last,
                           const struct error *cause)
{
    if (!folder->unfinished)
        return;
    cJSON *own = cJSON_CreateObject();
    char *message = text_harmless(cause->message);
    cJSON_AddStringToObject(own, "type", "error");
    cJSON_AddStringToObject(own, "code", INTERRUPTED_CODE);
    cJSON_AddStringToObject(own, "message", message);
    bool from_server = strcmp(last->type, "error") == 0 && cause->code != ERROR_LOCAL;
    end_filling(folder, from_server ? last->header : own, &(struct error){0});
    free(message);
    cJSON_Delete(own);
}

void output_folder_release(struct output_folder *folder)
{
    close_record(folder);
    buffer_release(&folder->record);
    string_set_release(&folder->files);
    free(folder->result_path);
    free(folder->unfinished_path);
}
