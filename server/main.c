/* deferd: starting and stopping. */
#include "server/front/history.h"
#include "server/front/log.h"
#include "server/front/machine.h"
#include "server/front/peer.h"
#include "server/front/scheduler.h"
#include "server/front/scheduler_workers.h"
#include "server/front/sockets.h"
#include "server/front/store.h"
#include "server/front/tcp.h"
#include "server/http/http.h"
#include "server/worker/worker.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, FLUSH_MS = 5000, SPARE_DESCRIPTORS = 256 };

struct daemon {
    struct server server;
    uv_signal_t terminate, interrupt;
    uv_pipe_t parent;
    uv_timer_t flush_deadline;
    bool stopping;
    int exit_status;
};

static void close_doors(struct server *server, bool at_once)
{
    tcp_close(server->tcp, at_once);
    http_close(server->http, at_once);
}

static void on_flush_deadline(uv_timer_t *timer)
{
    close_doors(timer->loop->data, true);
}

static void on_drained(struct server *server)
{
    struct daemon *daemon = (struct daemon *)server;
    pool_stop(server->pool, server->options.is_private);
    close_doors(server, false);
    uv_timer_start(&daemon->flush_deadline, on_flush_deadline, FLUSH_MS, 0);
}

/* The loop ends when the last worker and the last connection have gone. */
static void stop(struct daemon *daemon, bool at_once)
{
    struct server *server = &daemon->server;
    if (!daemon->stopping) {
        daemon->stopping = true;
        tcp_stop_listening(server->tcp);
        http_stop_listening(server->http);
        scheduler_drain(server->scheduler, on_drained);
    }
    if (at_once) {
        pool_stop(server->pool, true);
        close_doors(server, true);
    }
}

static void on_signal(uv_signal_t *handle, int signal_number)
{
    struct daemon *daemon = handle->loop->data;
    log_event("stopping: %s", strsignal(signal_number));
    stop(daemon, daemon->stopping);
}

static void on_parent_input(uv_stream_t *parent, ssize_t size, const uv_buf_t *buffer)
{
    (void)buffer;
    if (size < 0)
        stop(parent->loop->data, true);
}

static void on_started(struct server *server, const struct error *err)
{
    struct daemon *daemon = (struct daemon *)server;
    if (err) {
        log_fault("cannot render: %s", err->message);
        daemon->exit_status = EXIT_FAILURE;
        stop(daemon, true);
        return;
    }
    printf("{\"type\":\"ready\",\"port\":%d,\"http_port\":%d}\n", server->port, server->http_port);
    fflush(stdout);
    log_event("listening on %s: TCP port %d, HTTP port %d", server->options.bind, server->port,
              server->http_port);
}

static bool watch_for_the_end(struct daemon *daemon, struct error *err)
{
    uv_loop_t *loop = daemon->server.loop;
    uv_signal_init(loop, &daemon->terminate);
    uv_signal_init(loop, &daemon->interrupt);
    uv_timer_init(loop, &daemon->flush_deadline);
    uv_pipe_init(loop, &daemon->parent, false);
    uv_signal_start(&daemon->terminate, on_signal, SIGTERM);
    uv_signal_start(&daemon->interrupt, on_signal, SIGINT);
    uv_unref((uv_handle_t *)&daemon->terminate);
    uv_unref((uv_handle_t *)&daemon->interrupt);
    uv_unref((uv_handle_t *)&daemon->flush_deadline);
    uv_unref((uv_handle_t *)&daemon->parent);
    if (!daemon->server.options.is_private)
        return true;
    if (uv_guess_handle(STDIN_FILENO) == UV_FILE || uv_pipe_open(&daemon->parent, STDIN_FILENO) ||
        uv_read_start((uv_stream_t *)&daemon->parent, sockets_lend_buffer, on_parent_input))
        return FAIL(err, ERROR_BAD_REQUEST, "--private needs a pipe on stdin");
    return true;
}

/* Each stored file takes a descriptor, and connections come first. */
static void fit_store_to_descriptors(struct limits *limits)
{
    uint64_t total = machine_claim_descriptors(), taken = limits->connections + SPARE_DESCRIPTORS;
    uint64_t room = total > taken + total / 4 ? total - taken : total / 4;
    if (limits->store_files > room)
        limits->store_files = room;
}

static bool start(struct daemon *daemon, const struct sockaddr_storage *address, struct error *err)
{
    static const struct pool_calls calls = {on_started, scheduler_on_ready, scheduler_on_packet,
                                            scheduler_on_lost};
    struct server *server = &daemon->server;
    /* Images are recycled without page faults, and large jobs go back to the system. */
    mallopt(M_MMAP_THRESHOLD, 4 * MIB);
    mallopt(M_TRIM_THRESHOLD, 16 * MIB);
    /* The workers inherit it. Huge pages take a sixth off the time to a first picture. */
    setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1", false);
    fit_store_to_descriptors(&server->options.limits);
    server->loop = uv_default_loop();
    if (!server->loop)
        return FAIL(err, ERROR_LIMIT, "cannot create the event loop: %s", strerror(errno));
    server->loop->data = daemon;
    server->started_ms = uv_now(server->loop);
    server->peer_lookup = peer_open_lookup();
    server->store = store_create(&server->options.limits);
    server->history = history_create();
    server->scheduler = scheduler_create(server);
    server->pool = pool_create(server, &calls);
    return watch_for_the_end(daemon, err) && tcp_open(server, address, err) &&
           http_open(server, address, err);
}

static void release(struct server *server)
{
    tcp_destroy(server->tcp);
    http_destroy(server->http);
    scheduler_destroy(server->scheduler);
    pool_destroy(server->pool);
    history_destroy(server->history);
    store_destroy(server->store);
    options_release(&server->options);
}

int main(int argc, char **argv)
{
    /* A closed socket and a full disk are errors to report, not reasons to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (argc == 2 && strcmp(argv[1], WORKER_FLAG) == 0)
        return worker_main();

    static struct daemon daemon;
    struct server *server = &daemon.server;
    struct sockaddr_storage address = {0};
    struct error err;
    if (!options_parse(&server->options, argc, argv, &err) ||
        !sockets_resolve(server, &address, &err)) {
        log_fault("%s", err.message);
        return EXIT_USAGE;
    }
    log_only_faults(server->options.is_private);
    if (!start(&daemon, &address, &err)) {
        log_fault("%s", err.message);
        return EXIT_FAILURE;
    }
    uv_run(server->loop, UV_RUN_DEFAULT);
    release(server);
    return daemon.exit_status;
}
