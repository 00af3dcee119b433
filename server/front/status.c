#include "server/front/status.h"

#include "base/memory.h"
#include "config.h"
#include "protocol/layouts.h"
#include "protocol/output_status.h"
#include "server/front/gpus.h"
#include "server/front/history.h"
#include "server/front/machine.h"
#include "server/front/pool.h"
#include "server/front/scheduler.h"
#include "server/front/store.h"

#include <inttypes.h>

static void add_count(cJSON *object, const char *name, uint64_t count)
{
    cJSON_AddNumberToObject(object, name, (double)count);
}

static uint64_t count_restarts(const struct pool *pool)
{
    uint64_t restarts = 0;
    for (unsigned i = 0; i < pool_size(pool); i++)
        restarts += pool_worker(pool, i)->restarts;
    return restarts;
}

static cJSON *describe_worker(const struct worker *worker)
{
    static const char *const states[] = {[WORKER_RESTARTING] = "restarting",
                                         [WORKER_STARTING] = "starting",
                                         [WORKER_READY] = "idle"};
    cJSON *json = cJSON_CreateObject();
    /* Never 0, which a script would pass to kill() and so end its own process group. */
    cJSON_AddItemToObject(json, "pid",
                          worker->pid ? cJSON_CreateNumber(worker->pid) : cJSON_CreateNull());
    cJSON_AddStringToObject(json, "state", worker->steps ? "busy" : states[worker->state]);
    cJSON_AddStringToObject(json, "renderer", worker->device.name);
    add_count(json, "restarts", worker->restarts);
    return json;
}

static cJSON *describe_limits(const struct options *options)
{
    cJSON *json = cJSON_CreateObject();
#define X(name, value, meaning) add_count(json, #name, options->limits.name);
    LIMITS(X)
#undef X
    cJSON_AddNumberToObject(json, "frame_seconds", options->frame_timeout_s);
    return json;
}

cJSON *status_describe(const struct server *server, const char *id)
{
    const struct device_report *device = &pool_worker(server->pool, 0)->device;
    cJSON *status = reply_create("status", id);
    add_count(status, "protocol", 1);
    cJSON_AddStringToObject(status, "version", PACKAGE_VERSION);
    cJSON_AddStringToObject(status, "renderer", device->name);
    cJSON_AddStringToObject(status, "gl_version", device->version);
    cJSON_AddBoolToObject(status, "software", device->software);
    cJSON_AddItemToObject(status, "unusable_gpus", gpus_describe_unusable(pool_gpus(server->pool)));
    add_count(status, "pid", uv_os_getpid());
    add_count(status, "port", server->port);
    add_count(status, "http_port", server->http_port);
    add_count(status, "uptime_s", (uv_now(server->loop) - server->started_ms) / 1000);
    add_count(status, "connections", server->connections);

    cJSON *workers = cJSON_AddArrayToObject(status, "workers");
    for (unsigned i = 0; i < pool_size(server->pool); i++)
        cJSON_AddItemToArray(workers, describe_worker(pool_worker(server->pool, i)));

    struct queue_counts counts = scheduler_counts(server->scheduler);
    cJSON *queue = cJSON_AddObjectToObject(status, "queue");
    add_count(queue, "waiting", counts.waiting);
    add_count(queue, "running", counts.running);

    struct store_usage usage = store_usage(server->store);
    cJSON *store = cJSON_AddObjectToObject(status, "store");
    add_count(store, "files", usage.files);
    add_count(store, "size", usage.bytes);

    cJSON_AddItemToObject(status, "limits", describe_limits(&server->options));
    cJSON_AddItemToObject(status, "layouts", layouts_describe());
    cJSON_AddItemToObject(status, "channels", channels_describe());
    cJSON_AddItemToObject(status, "formats", formats_describe());
    return status;
}

cJSON *status_describe_health(const struct server *server)
{
    unsigned ready = pool_ready_count(server->pool), size = pool_size(server->pool);
    cJSON *health = cJSON_CreateObject();
    cJSON_AddStringToObject(health, "status", ready == size ? "ok" : ready ? "degraded" : "down");
    add_count(health, "workers", size);
    add_count(health, "ready", ready);
    add_count(health, "restarts", count_restarts(server->pool));
    return health;
}

static void print_heading(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP deferd_%s %s\n# TYPE deferd_%s %s\n", name, help, name, type);
}

static void print_histogram(FILE *out, const char *name, const char *help,
                            const struct latency_histogram *histogram)
{
    print_heading(out, name, "histogram", help);
    for (int i = 0; i < LATENCY_BUCKETS; i++)
        fprintf(out, "deferd_%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, latency_bounds_s[i],
                histogram->at_most[i]);
    fprintf(out, "deferd_%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, histogram->count);
    fprintf(out, "deferd_%s_sum %.6f\n", name, histogram->sum_s);
    fprintf(out, "deferd_%s_count %" PRIu64 "\n", name, histogram->count);
}

static void print_numbers(FILE *out, const struct server *server)
{
    struct queue_counts queue = scheduler_counts(server->scheduler);
    struct cache_counters cache = pool_cache_counters(server->pool);
    struct store_usage store = store_usage(server->store);
    uint64_t worker_bytes = 0;
    for (unsigned i = 0; i < pool_size(server->pool); i++)
        worker_bytes += machine_resident_bytes(pool_worker(server->pool, i)->pid);
    const struct {
        const char *name, *type, *help;
        uint64_t value;
    } rows[] = {
        {"frames_total", "counter", "Frames of the jobs that have ended.",
         history_totals(server->history)->frames},
        {"jobs_waiting", "gauge", "Jobs that no worker has begun.", queue.waiting},
        {"jobs_running", "gauge", "Jobs that a worker has begun.", queue.running},
        {"connections", "gauge", "Open connections.", server->connections},
        {"input_bytes", "gauge", "Requests held in memory.", server->input_bytes},
        {"output_bytes", "gauge", "Replies that clients have yet to read.", queue.backlog},
        {"workers", "gauge", "Workers that there should be.", pool_size(server->pool)},
        {"workers_ready", "gauge", "Workers that can render.", pool_ready_count(server->pool)},
        {"worker_restarts_total", "counter", "Workers replaced.", count_restarts(server->pool)},
        {"worker_resident_bytes", "gauge", "Memory of all workers.", worker_bytes},
        {"front_resident_bytes", "gauge", "Memory of the front process.",
         machine_resident_bytes(uv_os_getpid())},
        {"cache_hits_total", "counter", "Assets found in a worker's cache.", cache.hits},
        {"cache_misses_total", "counter", "Assets that had to be loaded.", cache.misses},
        {"cache_evictions_total", "counter", "Assets dropped from a cache.", cache.evictions},
        {"cache_bytes", "gauge", "Size of all workers' caches.", cache.bytes},
        {"store_files", "gauge", "Uploaded files.", store.files},
        {"store_bytes", "gauge", "Size of the uploaded files.", store.bytes},
        {"store_evictions_total", "counter", "Uploaded files dropped.", store.evictions},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        print_heading(out, rows[i].name, rows[i].type, rows[i].help);
        fprintf(out, "deferd_%s %" PRIu64 "\n", rows[i].name, rows[i].value);
    }
}

char *status_print_metrics(const struct server *server)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        memory_exhausted();
    const struct job_totals *totals = history_totals(server->history);
    print_heading(out, "jobs_total", "counter", "Jobs that have ended, by result.");
    fprintf(out, "deferd_jobs_total{result=\"done\"} %" PRIu64 "\n", totals->done);
    for (int code = 0; code < ERROR_CODE_COUNT; code++)
        fprintf(out, "deferd_jobs_total{result=\"%s\"} %" PRIu64 "\n", error_code_name(code),
                totals->failed[code]);
    print_histogram(out, "job_seconds", "From a request to its done.", &totals->whole);
    print_histogram(out, "queue_seconds", "From a request to the start of its work.",
                    &totals->waiting);
    print_numbers(out, server);
    fclose(out);
    return text;
}
