/* Each model gets a process of its own, and a few run at once: one hashes and uploads, or feeds
 * ffmpeg, while the daemon draws for another. */
#include "clients/deferctl/render/batch.h"

#include "base/memory.h"
#include "clients/deferctl/render/model_list.h"
#include "clients/deferctl/render/one_job.h"
#include "clients/deferctl/render/video.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/exchange.h"
#include "clients/deferctl/session/staging.h"
#include "clients/deferctl/session/terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define USUAL_FOLDER "renders"
#define MESSAGE_START "deferctl: "

enum { MOST_LANES = 16 };

struct lane {
    pid_t pid; /* 0 if it is free */
    int log;   /* the process's stderr */
    const struct listed_model *model;
};

struct batch {
    const struct options *options;
    struct connection *server;
    const char *folder;
    struct model_list models;
    struct job_files inputs; /* only `identities`, and only if pictures go among the models */
    struct lane lanes[MOST_LANES];
    size_t lane_count, running, finished, failed;
};

/* Free the result. */
static char *stem_of(const struct batch *batch, const struct listed_model *model)
{
    return memory_printf("%s%s%s", batch->folder, name_base(batch->folder)[0] ? "/" : "",
                         model->name);
}

static bool writes_among_models(const struct batch *batch)
{
    bool among = false;
    for (size_t i = 0; i < batch->models.count && !among; i++) {
        const struct listed_model *model = &batch->models.items[i];
        char *stem = stem_of(batch, model);
        char *beside =
            memory_printf("%.*s%s", (int)(name_base(stem) - stem), stem, name_base(model->path));
        among = disk_same_file(beside, model->path);
        free(beside);
        free(stem);
    }
    return among;
}

/* chair.png may be a texture of any model, and only the daemon can tell. */
static void find_inputs(struct batch *batch)
{
    cJSON *question = request_create("info", 0);
    for (size_t i = 0; i < batch->models.count; i++) {
        struct local_job local = {0};
        struct exchange exchange = {.question = question};
        struct error ignored = {0}; /* rendering meets it again */
        if (local_job_load(&local, batch->models.items[i].path, batch->options, batch->server,
                           &ignored))
            exchange_run(&exchange, &local, batch->server, &ignored);
        for (size_t k = 0; k < local.files.identities.count; k++)
            string_set_add(&batch->inputs.identities, local.files.identities.items[k]);
        reply_release(&exchange.last);
        local_job_release(&local);
    }
    cJSON_Delete(question);
}

/* One more than the daemon has workers, so that a job is always waiting. */
static bool count_lanes(struct batch *batch, struct error *err)
{
    struct reply status = {0};
    bool ok = connection_status(batch->server, &status, err);
    int workers = cJSON_GetArraySize(cJSON_GetObjectItem(status.header, "workers"));
    batch->lane_count = workers < 1 ? 2 : workers < MOST_LANES ? (size_t)workers + 1 : MOST_LANES;
    reply_release(&status);
    return ok;
}

static bool check_folder(const char *folder, struct error *err)
{
    const char *extension = name_extension(folder);
    bool is_file = access(folder, F_OK) == 0 || disk_is_stream(folder) || name_is_image(folder) ||
                   video_format_named(extension + !!extension[0]);
    if (is_file && !disk_is_folder(folder))
        return FAIL(err, ERROR_LOCAL,
                    "%s: several models need a folder for -o, and --format for the kind of file",
                    folder);
    return true;
}

/* Whatever would fail for every model fails here, once. */
static bool prepare(struct batch *batch, struct error *err)
{
    const struct options *options = batch->options;
    if (!check_folder(batch->folder, err) ||
        !model_list_fill(&batch->models, options->operands, options->operand_count, err))
        return false;
    /* A worker loads a model on the thread that draws, so it takes two to do both at once. */
    if (batch->models.count > 2)
        setenv("DEFERD_WORKERS", "2", 0);
    struct options for_job = one_job_options(options);
    if (!connection_prepare(batch->server, err) ||
        (name_is_model(batch->models.items[0].path) &&
         !local_job_try_options(&for_job, batch->server, err)) ||
        (video_format_of(options) && !ffmpeg_check_installed(err)) || !count_lanes(batch, err) ||
        !disk_make_folder(batch->folder, err) ||
        (access(batch->folder, W_OK) != 0 && !FAIL_ERRNO(err, batch->folder)))
        return false;
    if (!video_format_of(options) && writes_among_models(batch))
        find_inputs(batch);
    connection_close(batch->server);
    return true;
}

static _Noreturn void render_in_child(struct batch *batch, const struct lane *lane)
{
    staging_on_signal(NULL, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    staging_unblock_signals();
    progress_forget();
    dup2(lane->log, STDERR_FILENO);
    char *stem = stem_of(batch, lane->model);
    struct one_job job = {lane->model->path, stem, &batch->inputs};
    struct error err = {0};
    bool ok = one_job_render(&job, batch->options, batch->server, &err);
    staging_discard();
    if (!ok)
        say_error(&err);
    _exit(ok ? STATUS_OK : STATUS_ERROR);
}

static bool start_next(struct batch *batch, struct error *err)
{
    struct lane *lane = batch->lanes;
    while (lane->pid)
        lane++;
    lane->model = &batch->models.items[batch->finished + batch->running];
    lane->log = memfd_create("deferctl log", MFD_CLOEXEC);
    staging_block_signals();
    pid_t pid = lane->log < 0 ? -1 : fork();
    if (pid == 0)
        render_in_child(batch, lane);
    bool ok = pid > 0 || FAIL_ERRNO(err, "cannot start a process");
    lane->pid = ok ? pid : 0;
    batch->running += ok;
    staging_unblock_signals();
    return ok;
}

/* Says again what the process said, with its model's name. */
static void relay_messages(const struct lane *lane)
{
    struct buffer log = {0};
    lseek(lane->log, 0, SEEK_SET);
    disk_read_some(lane->log, "", MIB, &log, &(struct error){0});
    buffer_append(&log, "", 1);
    char *rest = NULL;
    for (char *line = strtok_r((char *)log.data, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        if (strncmp(line, MESSAGE_START, strlen(MESSAGE_START)) == 0)
            line += strlen(MESSAGE_START);
        size_t length = strlen(lane->model->path);
        if (strncmp(line, lane->model->path, length) == 0 && strncmp(line + length, ": ", 2) == 0)
            line += length + 2;
        say(stderr, MESSAGE_START "%s: %s", lane->model->path, line);
    }
    buffer_release(&log);
}

static void wait_for_one(struct batch *batch)
{
    int status = 0;
    pid_t pid = wait(&status);
    for (struct lane *lane = batch->lanes; lane < batch->lanes + MOST_LANES; lane++) {
        if (lane->pid != pid)
            continue; /* also if the private daemon has died */
        lane->pid = 0;
        relay_messages(lane);
        close(lane->log);
        if (WIFSIGNALED(status))
            say(stderr, MESSAGE_START "%s: %s", lane->model->path, strsignal(WTERMSIG(status)));
        batch->running--;
        batch->finished++;
        batch->failed += status != 0;
    }
}

/* Also runs in a signal handler. Each process removes its own unfinished files. */
static void end_children(const void *context)
{
    const struct batch *batch = context;
    for (size_t i = 0; i < MOST_LANES; i++)
        if (batch->lanes[i].pid && kill(batch->lanes[i].pid, SIGTERM) == 0)
            waitpid(batch->lanes[i].pid, NULL, 0);
}

static bool render_all(struct batch *batch, struct error *err)
{
    size_t count = batch->models.count;
    bool ok = true;
    staging_on_signal(end_children, batch);
    while (ok && batch->finished < count) {
        progress_redraw("models", batch->finished, count);
        if (batch->running < batch->lane_count && batch->finished + batch->running < count)
            ok = start_next(batch, err);
        else
            wait_for_one(batch);
    }
    progress_redraw("models", batch->finished, count);
    progress_hide();
    staging_on_signal(NULL, NULL);
    end_children(batch);
    if (ok && batch->failed)
        return FAIL(err, ERROR_LOCAL, "%zu of %zu models failed", batch->failed, count);
    return ok &&
           (!batch->models.unreadable || FAIL(err, ERROR_LOCAL, "not every folder could be read"));
}

enum exit_status command_render_batch(const struct options *options, struct connection *server,
                                      struct error *err)
{
    struct batch batch = {options, server,
                          .folder = options->output ? options->output : USUAL_FOLDER};
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no exit status to wait for */
    bool ok = prepare(&batch, err) && render_all(&batch, err);
    if (!options->output && batch.finished > batch.failed)
        say(stdout, "%s", batch.folder);
    job_files_release(&batch.inputs);
    model_list_release(&batch.models);
    return ok ? STATUS_OK : STATUS_ERROR;
}
