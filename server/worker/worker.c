#include "server/worker/worker.h"

#include "base/memory.h"
#include "protocol/job_stacks.h"
#include "server/ipc/egl_vendors.h"
#include "server/worker/question.h"
#include "server/worker/reports.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

enum {
    MOST_UNSENT_STEPS = 4,
    SOCKET_BUFFER_SIZE = 4 << 20,
    /* A device is given one frame beyond the one that it is drawing, and more only while they are
     * so quick that another client would not notice the wait. */
    MOST_STEPS_ON_DEVICE = 8,
    QUICK_STEP_NS = 2000000,
};

struct worker_process {
    struct shared_page *page;
    struct renderer *renderer;
    struct worker_job *_Atomic drawing; /* whose uploads the renderer may ask for */
    struct step_queue to_draw, to_send;
    TAILQ_HEAD(, step) on_device; /* the drawing thread's; all of one job */
    unsigned steps_on_device;
    LIST_HEAD(, worker_job) jobs; /* the receiving thread's */
};

/* The sending thread */

static void *send_steps(void *context)
{
    struct worker_process *self = context;
    for (struct step *step; (step = step_queue_take(&self->to_send, 0));) {
        if (step->closes)
            worker_job_destroy(step->job);
        else
            report_step(step);
        rendered_frame_destroy(step->frame);
        string_set_release(&step->missing_files);
        free(step->objects);
        free(step->answer);
        cJSON_Delete(step->frame_objects);
        cJSON_Delete(step->first_objects);
        free(step);
    }
    return NULL;
}

/* The receiving thread */

static bool receive_bytes(void *data, size_t size)
{
    for (size_t filled = 0; filled < size;) {
        ssize_t count = read(CHANNEL_SOCKET, (char *)data + filled, size - filled);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        filled += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

static struct packet *receive_packet(void)
{
    struct packet_header header;
    if (!receive_bytes(&header, sizeof header))
        return NULL;
    struct packet *packet = packet_create(&header);
    if (receive_bytes(packet->body, packet_body_size(&header)))
        return packet;
    free(packet);
    return NULL;
}

static void add_step(struct worker_process *self, struct worker_job *job,
                     const struct packet_header *request)
{
    struct step *step = memory_zeroed(1, sizeof *step);
    step->job = job;
    step->index = request->frame;
    step->alone = request->alone;
    step->closes = request->kind == PACKET_CLOSE;
    if (step->closes) {
        job->ended = true;
        LIST_REMOVE(job, link);
    }
    step_queue_put(&self->to_draw, step, SIZE_MAX);
}

static void receive_job(struct worker_process *self, struct packet *packet)
{
    bool only_check = packet->header.kind == PACKET_CHECK;
    struct worker_job *job = worker_job_create(packet);
    struct error err = {0};
    job->ended = !worker_job_parse(job, self->page, &err);
    if (job->ended)
        report_error(report_header(job, only_check ? PACKET_CHECKED : PACKET_FAILED), &err, NULL);
    else if (only_check)
        report_packet(report_header(job, PACKET_CHECKED), NULL);
    if (only_check) {
        worker_job_destroy(job);
        return;
    }
    LIST_INSERT_HEAD(&self->jobs, job, link);
    add_step(self, job, &packet->header);
}

static void *receive_steps(void *context)
{
    struct worker_process *self = context;
    for (struct packet *packet; (packet = receive_packet());) {
        const struct packet_header *header = &packet->header;
        if (header->kind == PACKET_OPEN || header->kind == PACKET_CHECK) {
            receive_job(self, packet);
            continue;
        }
        struct worker_job *job = LIST_FIRST(&self->jobs);
        while (job && job->source->header.job != header->job)
            job = LIST_NEXT(job, link);
        if (job)
            add_step(self, job, header);
        free(packet);
    }
    while (!LIST_EMPTY(&self->jobs))
        add_step(self, LIST_FIRST(&self->jobs), &(struct packet_header){.kind = PACKET_CLOSE});
    step_queue_put(&self->to_draw, NULL, SIZE_MAX);
    return NULL;
}

/* The drawing thread */

static int open_upload(void *context, const char *sha256)
{
    struct worker_process *self = context;
    const struct worker_job *job = self->drawing;
    return job ? worker_job_open_upload(job, self->page->front, sha256) : -1;
}

static uint64_t upload_size(void *context, const char *sha256)
{
    const struct worker_process *self = context;
    return self->drawing ? worker_job_upload_size(self->drawing, sha256) : 0;
}

static bool answer(struct step *step)
{
    struct worker_job *job = step->job;
    cJSON *json = question_answer(&job->source->header.question, &job->job, job->render_job,
                                  &step->missing_files, &step->error);
    step->answer = json ? json_print_and_delete(json) : NULL;
    return step->answer;
}

static bool check_first_frame(const struct worker_job *job, struct error *err)
{
    size_t first = job->source->header.first_frame, count = render_job_frame_count(job->render_job);
    if (first >= count) {
        error_set(err, ERROR_BAD_REQUEST, "there is no frame %zu: the job's last is %zu", first,
                  count - 1);
        error_set_path(err, "first_frame");
        return false;
    }
    return !first || !job_stack_bytes(&job->job, count) ||
           FAIL(err, ERROR_BAD_REQUEST, "a stack holds every frame, so its job starts at frame 0");
}

static bool begin_sequence(struct worker_process *self, struct step *step)
{
    struct worker_job *job = step->job;
    if (!check_first_frame(job, &step->error))
        return false;
    struct packet_header header = report_header(job, PACKET_OPENED);
    header.frame_count = render_job_frame_count(job->render_job);
    if (!job_check_stack_bytes(&job->job, header.frame_count, &self->page->limits, &step->error))
        return false; /* only now is an animation's length known */
    header.frame_bytes = job_frame_pixels(&job->job) * job->job.output_count * 4;
    if (header.frame_count > 1)
        report_packet(header, NULL);
    return true;
}

static bool draw(struct step *step)
{
    struct worker_job *job = step->job;
    step->frame_count = render_job_frame_count(job->render_job);
    if (step->index >= step->frame_count)
        return FAIL(&step->error, ERROR_BAD_ASSET, "a model changed while the job was running");
    size_t index = render_job_place_in_sequence(job->render_job, step->index);
    step->frame = render_job_render(job->render_job, index, &step->error);
    if (step->frame && job_first_unstacked_output(&job->job) < job->job.output_count)
        step->frame_objects = render_job_describe_frame_objects(job->render_job, index);
    if (step->frame && step->index > 0 && step->index == job->source->header.first_frame)
        step->first_objects = render_job_describe_frame_objects(job->render_job, 0);
    if (step->frame && step->index + 1 == step->frame_count)
        step->objects = json_print_and_delete(render_job_describe_objects(job->render_job));
    return step->frame;
}

/* Carries out the step too, unless the opening has paused. */
static bool open_job(struct worker_process *self, struct step *step)
{
    struct worker_job *job = step->job;
    self->page->jobs_opened += !job->render_job;
    if (!worker_job_open(job, self->renderer, self->page, &step->missing_files, &step->error))
        return false;
    if (!worker_job_is_open(job))
        return true;
    bool asks = job->source->header.question.kind != QUESTION_NONE;
    return asks ? answer(step) : begin_sequence(self, step) && draw(step);
}

static void publish_cache_counters(struct worker_process *self)
{
    struct cache_counters counters = renderer_cache_counters(self->renderer);
    self->page->cache_hits = counters.hits;
    self->page->cache_misses = counters.misses;
    self->page->cache_evictions = counters.evictions;
    self->page->cached_bytes = counters.bytes;
}

/* Returns false if the step has only come further in opening its job. */
static bool run_step(struct worker_process *self, struct step *step)
{
    struct worker_job *job = step->job;
    struct begun_step *begun = &self->page->begun[self->page->steps_begun % MOST_STEPS];
    begun->job = job->source->header.job;
    begun->began_ns = uv_hrtime();
    if (!step->began_ns)
        step->began_ns = begun->began_ns;
    begun->alone = step->alone;
    self->page->steps_begun++;
    self->drawing = job;
    renderer_set_owner(self->renderer, job->source->header.owner);
    step->failed = !job->ended && !(worker_job_is_open(job) ? draw(step) : open_job(self, step));
    self->drawing = NULL;
    if (step->failed)
        job->ended = true;
    if (job->ended || worker_job_is_open(job))
        return true;
    self->page->paused_ns = uv_hrtime();
    self->page->steps_begun--;
    return false;
}

/* Waits for the device, and gives the oldest step to the sending thread. */
static void pass_on_oldest(struct worker_process *self)
{
    struct step *step = TAILQ_FIRST(&self->on_device);
    TAILQ_REMOVE(&self->on_device, step, link);
    self->steps_on_device--;
    if (step->frame && !rendered_frame_collect(step->frame, &step->error)) {
        rendered_frame_destroy(step->frame);
        step->frame = NULL;
        step->failed = true;
        step->job->ended = true;
    }
    step->drawn_ns = uv_hrtime();
    step_queue_put(&self->to_send, step, MOST_UNSENT_STEPS);
}

static bool oldest_is_due(const struct worker_process *self)
{
    const struct step *oldest = TAILQ_FIRST(&self->on_device);
    return oldest &&
           (!oldest->frame || oldest->alone || self->steps_on_device > MOST_STEPS_ON_DEVICE ||
            (self->steps_on_device > 1 && uv_hrtime() - oldest->began_ns > QUICK_STEP_NS) ||
            rendered_frame_is_drawn(oldest->frame));
}

/* Only this thread can collect a frame, so none may be left on the device while it sleeps, or while
 * it serves another job, whose delays would be blamed on that frame. */
static struct step *take_step(struct worker_process *self, uint64_t served_client)
{
    while (self->steps_on_device && step_queue_is_empty(&self->to_draw))
        pass_on_oldest(self);
    struct step *step = step_queue_take(&self->to_draw, served_client);
    while (self->steps_on_device && (!step || step->closes || step->alone ||
                                     step->job != TAILQ_FIRST(&self->on_device)->job))
        pass_on_oldest(self);
    return step;
}

static void draw_steps(struct worker_process *self)
{
    uint64_t served_client = 0;
    for (struct step *step; (step = take_step(self, served_client));) {
        bool alone = step->alone;
        if (alone)
            step_queue_drain(&self->to_send);
        if (step->closes) {
            render_job_close(step->job->render_job);
        } else {
            served_client = step->job->source->header.client;
            if (!run_step(self, step)) {
                publish_cache_counters(self);
                step_queue_put_back(&self->to_draw, step);
                continue;
            }
        }
        publish_cache_counters(self);
        TAILQ_INSERT_TAIL(&self->on_device, step, link);
        self->steps_on_device++;
        while (oldest_is_due(self))
            pass_on_oldest(self);
        if (alone)
            step_queue_drain(&self->to_send);
    }
    step_queue_put(&self->to_send, NULL, SIZE_MAX);
}

/* Starting */

static void settle_in(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "deferd-worker");
    /* Ctrl-C reaches the whole process group, and the front wants our frames finished. */
    signal(SIGINT, SIG_IGN);
    fcntl(CHANNEL_SOCKET, F_SETFD, FD_CLOEXEC);
    setsockopt(CHANNEL_SOCKET, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_SIZE}, sizeof(int));
    /* If the machine runs out of memory, the kernel should pick a worker and not the front. */
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

static bool create_renderer(struct worker_process *self)
{
    const struct shared_page *page = self->page;
    struct renderer_options options = {
        .device = page->device,
        .threads = page->threads,
        .cache_bytes = page->cache_bytes,
        .limits = page->limits,
        .files = {page->assets[0] ? page->assets : NULL, open_upload, upload_size, self},
    };
    struct packet_header header = {.kind = PACKET_READY};
    struct error err = {0};
    self->renderer = renderer_create(&options, &err);
    if (!self->renderer) {
        report_error(header, &err, NULL);
        return false;
    }
    struct renderer_info info = renderer_info(self->renderer);
    struct device_report report = {.software = info.software,
                                   .tuned_for_cpu = info.tuned_for_cpu,
                                   .device = info.device,
                                   .gpus = *info.gpus};
    snprintf(report.name, sizeof report.name, "%s", info.name);
    snprintf(report.version, sizeof report.version, "%s", info.version);
    report_packet(
        header, (struct bytes[PACKET_PARTS]){[READY_REPORT] = {(uint8_t *)&report, sizeof report}});
    return true;
}

int worker_main(void)
{
    settle_in();
    /* Teaches glibc to keep freed blocks of this size, as it learns by itself from large images.
     * Otherwise each small frame gives its memory back, and a tenth of its time is page faults. */
    free(memory_resize(NULL, 8, MIB));
    struct worker_process self = {0};
    self.page = mmap(NULL, sizeof *self.page, PROT_READ | PROT_WRITE, MAP_SHARED, CHANNEL_PAGE, 0);
    if (self.page == MAP_FAILED || self.page->front != getppid())
        return EXIT_FAILURE;
    close(CHANNEL_PAGE);
    egl_vendors_add_bundled();
    if (!create_renderer(&self))
        return EXIT_FAILURE;
    TAILQ_INIT(&self.on_device);
    step_queue_init(&self.to_draw);
    step_queue_init(&self.to_send);
    pthread_t receiver, sender;
    if (pthread_create(&sender, NULL, send_steps, &self) ||
        pthread_create(&receiver, NULL, receive_steps, &self))
        memory_exhausted();
    draw_steps(&self);
    pthread_join(receiver, NULL);
    pthread_join(sender, NULL);
#ifdef __SANITIZE_ADDRESS__
    /* Now and not at exit: once Mesa's driver is unloaded, what its globals held looks leaked. */
    __lsan_do_leak_check();
#endif
    renderer_destroy(self.renderer);
    return EXIT_SUCCESS;
}
