#include "server/front/pool.h"

#include "base/memory.h"
#include "server/front/gpus.h"
#include "server/front/log.h"
#include "server/front/machine.h"
#include "server/front/process.h"
#include "server/ipc/blame.h"
#include "server/ipc/egl_vendors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    WATCH_MS = 100,
    START_MS = 120000,
    STOP_MS = 20000,
    STEADY_MS = 10000, /* a worker that lived this long was not dying in a loop */
    FIRST_BACK_OFF_MS = 100,
    LONGEST_BACK_OFF_MS = 5000,
    HOPELESS_STARTS = 4,
};

struct slot {
    struct worker worker;
    struct pool *pool;
    struct process *process;
    int device;
    uv_timer_t timer; /* for whatever the state is waiting for */
    uint64_t started_ms, progress_ns, steps_ended;
    uint64_t waking_job; /* ended its last idle spell: to blame if it never even starts a step */
    unsigned early_deaths, failed_starts; /* each in a row */
};

struct pool {
    struct server *server;
    const struct pool_calls *calls;
    struct slot *slots[MOST_WORKERS];
    unsigned size, cores;
    bool started, stopping;
    bool surveying; /* the first worker tries every GPU */
    struct gpu_survey gpus;
    struct cache_counters past_caches;
};

static void start(uv_timer_t *timer);

static void add_cache_counters(struct cache_counters *sum, const struct shared_page *page)
{
    sum->hits += page->cache_hits;
    sum->misses += page->cache_misses;
    sum->evictions += page->cache_evictions;
}

static void report_start(struct pool *pool, const struct error *err)
{
    if (pool->started)
        return;
    pool->started = true;
    pool->calls->started(pool->server, err);
}

/* Gives up on the process, which is replaced once it has gone. */
static void lose(struct slot *slot, uint64_t culprit, const struct error *err)
{
    struct pool *pool = slot->pool;
    struct worker *worker = &slot->worker;
    if (worker->state == WORKER_STARTING) {
        slot->failed_starts++;
        if (pool->slots[0]->worker.state == WORKER_READY)
            slot->device = pool->slots[0]->device;
    }
    worker->state = WORKER_RESTARTING;
    worker->steps = 0;
    uv_timer_stop(&slot->timer);
    if (slot->process)
        process_kill(slot->process);
    /* A driver that crashes on one GPU must not keep us from those before it. */
    bool try_again = pool->surveying && err->code == ERROR_WORKER_FAILED;
    pool->surveying = false;
    /* Nor must one that crashes as it loads keep us from a Mesa of our own. */
    if (!pool->started && !try_again && slot->device < 0)
        try_again = egl_vendors_keep_only_bundled();
    if (!pool->started && !try_again) {
        report_start(pool, err);
        return;
    }
    log_fault("replacing worker %u: %s", worker->index, err->message);
    pool->calls->lost(pool->server, worker, culprit, err);
}

static const struct begun_step *oldest_step(const struct slot *slot, uint64_t job)
{
    return slot->process ? blame_oldest_step(process_page(slot->process), slot->steps_ended, job)
                         : NULL;
}

/* A frame's time runs from the end of the one before, or from its own beginning if that is later.
 */
static double seconds_without_progress(const struct slot *slot)
{
    const struct begun_step *oldest = oldest_step(slot, 0);
    uint64_t paused_ns = slot->process ? process_page(slot->process)->paused_ns : 0;
    uint64_t began_ns = oldest ? oldest->began_ns : paused_ns, now_ns = uv_hrtime();
    bool began_later = began_ns > slot->progress_ns && began_ns <= now_ns;
    return (double)(now_ns - (began_later ? began_ns : slot->progress_ns)) / 1e9;
}

/* Ticks while the worker has steps, and once more, since memory can also grow between ticks. */
static void watch(uv_timer_t *timer)
{
    struct slot *slot = timer->data;
    const struct options *options = &slot->pool->server->options;
    bool busy = slot->worker.steps;
    if (!busy)
        uv_timer_stop(timer);
    struct error err;
    if (machine_resident_bytes(slot->worker.pid) > options->limits.worker_bytes)
        error_set(&err, ERROR_LIMIT,
                  "the worker needed more than %" PRIu64
                  " bytes of memory (the limit worker_bytes)",
                  options->limits.worker_bytes);
    else if (busy && seconds_without_progress(slot) > options->frame_timeout_s)
        error_set(&err, ERROR_TIMEOUT, "a frame took longer than %g s (--frame-timeout)",
                  options->frame_timeout_s);
    else
        return;
    uint64_t culprit = blame_job(process_page(slot->process), slot->steps_ended, &err);
    lose(slot, culprit || err.code != ERROR_TIMEOUT ? culprit : slot->waking_job, &err);
}

static void add_slot(struct pool *pool, int device)
{
    struct slot *slot = memory_zeroed(1, sizeof *slot);
    slot->worker.index = pool->size;
    slot->worker.state = WORKER_STARTING;
    slot->pool = pool;
    slot->device = device;
    slot->timer.data = slot;
    pool->slots[pool->size++] = slot;
    uv_timer_init(pool->server->loop, &slot->timer);
    uv_timer_start(&slot->timer, start, 0, 0);
}

/* Only a worker can tell what the machine has, so the others start after the first. */
static void add_other_slots(struct pool *pool, const struct device_report *first)
{
    const struct options *options = &pool->server->options;
    const struct gpu_survey *gpus = &first->gpus;
    pool->surveying = false;
    unsigned size = options->workers;
    /* Several workers on one GPU lose more to switching contexts than they gain. */
    if (!size && !options->is_private)
        size = gpus->usable_count;
    while (pool->size < size && pool->size < MOST_WORKERS)
        add_slot(pool, gpus->usable_count > 1 ? gpus->usable[pool->size % gpus->usable_count]
                                              : options->device);
}

static void on_ready(struct slot *slot, const struct packet *packet)
{
    struct pool *pool = slot->pool;
    struct worker *worker = &slot->worker;
    struct error err;
    if (packet_error(packet, &err)) {
        lose(slot, 0, &err);
        return;
    }
    memcpy(&worker->device, packet_part(packet, READY_REPORT).data, sizeof worker->device);
    worker->state = WORKER_READY;
    slot->failed_starts = 0;
    uv_timer_stop(&slot->timer);
    gpus_note_report(&pool->gpus, &worker->device);
    log_event("worker %u (pid %d) renders on %s: %s, %s", worker->index, worker->pid,
              worker->device.software ? "the CPU" : "a GPU", worker->device.name,
              worker->device.version);
    if (!pool->started)
        add_other_slots(pool, &worker->device);
    report_start(pool, NULL);
    pool->calls->ready(pool->server);
}

static void on_packet(void *context, struct packet *packet)
{
    struct slot *slot = context;
    struct worker *worker = &slot->worker;
    struct error err;
    if (worker->state == WORKER_STARTING) {
        on_ready(slot, packet);
        free(packet);
        return;
    }
    if (packet->header.kind == PACKET_FAILED && packet_error(packet, &err) &&
        err.code == ERROR_WORKER_FAILED) {
        lose(slot, packet->header.job, &err);
        free(packet);
        return;
    }
    if (packet->header.kind == PACKET_STEP_END && worker->steps) {
        slot->steps_ended++;
        slot->early_deaths = 0;
        slot->progress_ns = uv_hrtime();
        worker->steps--;
    }
    /* A step cannot begin until the jobs that were sent before it are parsed. */
    if (packet->header.kind == PACKET_CHECKED && !oldest_step(slot, 0))
        slot->progress_ns = uv_hrtime();
    slot->pool->calls->packet(slot->pool->server, worker, packet);
}

static void restart_later(struct slot *slot)
{
    if (slot->pool->stopping)
        return;
    if (uv_now(slot->timer.loop) - slot->started_ms > STEADY_MS)
        slot->early_deaths = 0;
    unsigned failures = slot->early_deaths + slot->failed_starts;
    uint64_t delay_ms = failures < 2 ? 0 : FIRST_BACK_OFF_MS;
    for (unsigned i = 2; i < failures && delay_ms < LONGEST_BACK_OFF_MS; i++)
        delay_ms *= 2;
    slot->worker.restarts++;
    uv_timer_start(&slot->timer, start,
                   delay_ms < LONGEST_BACK_OFF_MS ? delay_ms : LONGEST_BACK_OFF_MS, 0);
}

static void on_exited(void *context, int64_t status, int signal_number)
{
    struct slot *slot = context;
    struct error err;
    if (signal_number)
        error_set(&err, ERROR_WORKER_FAILED, "the worker process died of signal %d (%s)",
                  signal_number, strsignal(signal_number));
    else if (status == EXIT_OUT_OF_MEMORY)
        error_set(&err, ERROR_LIMIT, "the worker ran out of memory");
    else
        error_set(&err, ERROR_WORKER_FAILED, "the worker process exited with status %d",
                  (int)status);
    if (slot->worker.state != WORKER_RESTARTING) {
        slot->early_deaths += slot->worker.state == WORKER_READY;
        lose(slot, blame_job(process_page(slot->process), slot->steps_ended, &err), &err);
    }
    add_cache_counters(&slot->pool->past_caches, process_page(slot->process));
    slot->process = NULL;
    slot->worker.pid = 0;
    uv_timer_stop(&slot->timer);
    restart_later(slot);
}

static void on_slow_start(uv_timer_t *timer)
{
    struct error err;
    error_set(&err, ERROR_WORKER_FAILED, "the worker did not start in %d s", START_MS / 1000);
    lose(timer->data, 0, &err);
}

static void start(uv_timer_t *timer)
{
    static const struct process_calls calls = {.packet = on_packet, .exited = on_exited};
    struct slot *slot = timer->data;
    struct pool *pool = slot->pool;
    const struct options *options = &pool->server->options;
    /* If the device decides the number of workers, the first keeps all cores: it gets every job
     * that comes alone, and a GPU's frames wait for the encoder. */
    unsigned sharers = options->workers ? options->workers : slot->worker.index ? pool->size : 1;
    struct shared_page setup = {
        .front = uv_os_getpid(),
        .device = pool->surveying ? DEVICE_SURVEY : slot->device,
        .threads = pool->cores > sharers ? pool->cores / sharers : 1,
        .cache_bytes = options->cache_bytes,
        .limits = options->limits,
    };
    memcpy(setup.assets, options->assets, sizeof setup.assets);
    slot->worker.state = WORKER_STARTING;
    slot->started_ms = uv_now(timer->loop);
    slot->steps_ended = 0;
    struct error err;
    slot->process = process_start(timer->loop, &setup, &calls, slot, &err);
    if (slot->process) {
        slot->worker.pid = process_id(slot->process);
        uv_timer_start(timer, on_slow_start, START_MS, 0);
    } else {
        lose(slot, 0, &err);
        restart_later(slot);
    }
}

struct pool *pool_create(struct server *server, const struct pool_calls *calls)
{
    struct pool *pool = memory_zeroed(1, sizeof *pool);
    pool->server = server;
    pool->calls = calls;
    pool->cores = machine_cpu_share();
    const struct options *options = &server->options;
    bool one_worker = options->workers == 1 || (!options->workers && options->is_private);
    pool->surveying = options->device == DEVICE_AUTO && !one_worker;
    add_slot(pool, options->device);
    return pool;
}

static void on_slow_stop(uv_timer_t *timer)
{
    process_kill(((struct slot *)timer->data)->process);
}

void pool_stop(struct pool *pool, bool at_once)
{
    pool->stopping = true;
    for (unsigned i = 0; i < pool->size; i++) {
        struct slot *slot = pool->slots[i];
        uv_timer_stop(&slot->timer);
        if (slot->process && !at_once && slot->worker.state == WORKER_READY &&
            !slot->worker.steps) {
            process_dismiss(slot->process);
            uv_timer_start(&slot->timer, on_slow_stop, STOP_MS, 0);
        } else if (slot->process) {
            process_kill(slot->process);
        }
        slot->worker.state = WORKER_RESTARTING;
    }
}

void pool_destroy(struct pool *pool)
{
    for (unsigned i = 0; i < pool->size; i++)
        free(pool->slots[i]);
    free(pool);
}

unsigned pool_size(const struct pool *pool)
{
    return pool->size;
}

struct worker *pool_worker(const struct pool *pool, unsigned index)
{
    return &pool->slots[index]->worker;
}

unsigned pool_ready_count(const struct pool *pool)
{
    unsigned count = 0;
    for (unsigned i = 0; i < pool->size; i++)
        count += pool->slots[i]->worker.state == WORKER_READY;
    return count;
}

bool pool_is_broken(const struct pool *pool)
{
    for (unsigned i = 0; i < pool->size; i++)
        if (pool->slots[i]->failed_starts < HOPELESS_STARTS)
            return false;
    return true;
}

struct cache_counters pool_cache_counters(const struct pool *pool)
{
    struct cache_counters sum = pool->past_caches;
    for (unsigned i = 0; i < pool->size; i++) {
        if (!pool->slots[i]->process)
            continue;
        const struct shared_page *page = process_page(pool->slots[i]->process);
        add_cache_counters(&sum, page);
        sum.bytes += page->cached_bytes;
    }
    return sum;
}

const struct gpu_survey *pool_gpus(const struct pool *pool)
{
    return &pool->gpus;
}

uint64_t worker_began_ns(const struct worker *worker, uint64_t job)
{
    const struct begun_step *step = oldest_step(CONTAINER_OF(worker, struct slot, worker), job);
    return step ? step->began_ns : 0;
}

void worker_send(struct worker *worker, struct packet_header header,
                 const struct bytes parts[PACKET_PARTS])
{
    struct slot *slot = CONTAINER_OF(worker, struct slot, worker);
    if (slot->pool->stopping)
        return;
    if ((header.kind == PACKET_OPEN || header.kind == PACKET_STEP) && worker->steps++ == 0) {
        slot->progress_ns = uv_hrtime();
        slot->waking_job = header.job;
        if (!uv_is_active((uv_handle_t *)&slot->timer))
            uv_timer_start(&slot->timer, watch, WATCH_MS, WATCH_MS);
    }
    process_send(slot->process, header, parts);
}
