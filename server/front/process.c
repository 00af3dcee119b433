#include "server/front/process.h"

#include "base/memory.h"
#include "server/front/sockets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small reads find the headers, and the bulk of an image is read straight into its packet. */
enum { HEADER_READ_SIZE = 16384 };

struct process {
    uv_process_t child;
    uv_pipe_t channel;
    int open_handles;
    bool reaped;
    const struct process_calls *calls;
    void *context;
    struct shared_page *page;
    uint64_t largest_part;

    struct packet_header header;
    struct packet *packet; /* NULL while the header is being read */
    size_t filled;         /* of the header, or of the packet's body */
};

struct outgoing {
    uv_write_t write;
    struct packet_header header;
};

static void on_closed(uv_handle_t *handle)
{
    struct process *process = handle->data;
    if (--process->open_handles)
        return;
    munmap(process->page, sizeof *process->page);
    free(process->packet);
    free(process);
}

static bool is_dismissed(const struct process *process)
{
    return uv_is_closing((const uv_handle_t *)&process->channel);
}

void process_dismiss(struct process *process)
{
    if (!is_dismissed(process))
        uv_close((uv_handle_t *)&process->channel, on_closed);
}

void process_kill(struct process *process)
{
    if (!process->reaped)
        uv_process_kill(&process->child, SIGKILL);
    process_dismiss(process);
}

/* Where the next bytes belong. */
static struct iovec unfilled(struct process *process)
{
    uint8_t *start = process->packet ? process->packet->body : (uint8_t *)&process->header;
    size_t size = process->packet ? packet_body_size(&process->header) : sizeof process->header;
    return (struct iovec){start + process->filled, size - process->filled};
}

static bool header_is_sane(const struct process *process)
{
    for (int i = 0; i < PACKET_PARTS; i++)
        if (process->header.sizes[i] > process->largest_part)
            return false;
    return process->header.kind >= PACKET_READY && process->header.kind < PACKET_KIND_COUNT;
}

static void note_filled(struct process *process, size_t size)
{
    process->filled += size;
    if (!process->packet && !unfilled(process).iov_len) {
        if (!header_is_sane(process)) {
            process_kill(process);
            return;
        }
        process->packet = packet_create(&process->header);
        process->filled = 0;
    }
    if (process->packet && !unfilled(process).iov_len) {
        struct packet *packet = process->packet;
        process->packet = NULL;
        process->filled = 0;
        process->calls->packet(process->context, packet);
    }
}

static void choose_buffer(uv_handle_t *channel, size_t suggested_size, uv_buf_t *buffer)
{
    struct iovec target = unfilled(channel->data);
    sockets_lend_buffer(channel, suggested_size, buffer);
    buffer->len = HEADER_READ_SIZE;
    if (target.iov_len >= HEADER_READ_SIZE)
        *buffer = (uv_buf_t){.base = target.iov_base, .len = target.iov_len};
}

static void on_read(uv_stream_t *channel, ssize_t size, const uv_buf_t *buffer)
{
    struct process *process = channel->data;
    if (size < 0) {
        process_kill(process);
    } else if (buffer->base == unfilled(process).iov_base) {
        note_filled(process, (size_t)size);
    } else {
        for (size_t used = 0, count; used < (size_t)size && !is_dismissed(process); used += count) {
            struct iovec target = unfilled(process);
            count = target.iov_len < size - used ? target.iov_len : size - used;
            memcpy(target.iov_base, buffer->base + used, count);
            note_filled(process, count);
        }
    }
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal_number)
{
    struct process *process = child->data;
    process->reaped = true;
    /* What it wrote before it died still counts. */
    for (int socket; uv_fileno((uv_handle_t *)&process->channel, &socket) == 0;) {
        struct iovec target = unfilled(process);
        ssize_t size = recv(socket, target.iov_base, target.iov_len, MSG_DONTWAIT);
        if (size > 0)
            note_filled(process, (size_t)size);
        else
            process_dismiss(process);
    }
    process->calls->exited(process->context, status, signal_number);
    uv_close((uv_handle_t *)child, on_closed);
}

/* Returns a descriptor for the page, or -1 with errno. */
static int share_page(const struct shared_page *setup, struct shared_page **page)
{
    int descriptor = memfd_create("deferd-page", MFD_CLOEXEC);
    if (descriptor < 0)
        return -1;
    if (write_fully(descriptor, &(struct iovec){(void *)setup, sizeof *setup}, 1)) {
        *page = mmap(NULL, sizeof *setup, PROT_READ, MAP_SHARED, descriptor, 0);
        if (*page != MAP_FAILED)
            return descriptor;
    }
    close(descriptor);
    return -1;
}

static int spawn(uv_loop_t *loop, struct process *process, int page_descriptor)
{
    uv_stdio_container_t stdio[] = {
        [STDIN_FILENO] = {.flags = UV_IGNORE},
        /* Our stdout has one line only, whatever a driver prints. */
        [STDOUT_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [STDERR_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [CHANNEL_SOCKET] = {.flags = UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
                            .data.stream = (uv_stream_t *)&process->channel},
        [CHANNEL_PAGE] = {.flags = UV_INHERIT_FD, .data.fd = page_descriptor},
    };
    /* Unlike a path, this link still leads to our own code after an upgrade. */
    uv_process_options_t options = {
        .file = "/proc/self/exe",
        .args = (char *[]){"deferd", WORKER_FLAG, NULL},
        .exit_cb = on_child_exit,
        .stdio = stdio,
        .stdio_count = COUNT_OF(stdio),
    };
    process->child.data = process->channel.data = process;
    process->open_handles = 2;
    uv_pipe_init(loop, &process->channel, false);
    return uv_spawn(loop, &process->child, &options);
}

struct process *process_start(uv_loop_t *loop, const struct shared_page *setup,
                              const struct process_calls *calls, void *context, struct error *err)
{
    struct shared_page *page;
    int page_descriptor = share_page(setup, &page);
    if (page_descriptor < 0) {
        error_set(err, ERROR_WORKER_FAILED, "cannot start a worker: %s", strerror(errno));
        return NULL;
    }
    struct process *process = memory_zeroed(1, sizeof *process);
    process->calls = calls;
    process->context = context;
    process->page = page;
    process->largest_part = 2 * setup->limits.frame_bytes + 8 * setup->limits.job_bytes + 64 * MIB;
    int status = spawn(loop, process, page_descriptor);
    close(page_descriptor);
    if (status) {
        error_set(err, ERROR_WORKER_FAILED, "cannot start a worker: %s", uv_strerror(status));
        process_dismiss(process);
        uv_close((uv_handle_t *)&process->child, on_closed);
        return NULL;
    }
    uv_read_start((uv_stream_t *)&process->channel, choose_buffer, on_read);
    return process;
}

int process_id(const struct process *process)
{
    return process->child.pid;
}

const struct shared_page *process_page(const struct process *process)
{
    return process->page;
}

static void on_sent(uv_write_t *write, int status)
{
    (void)status;
    free(write);
}

void process_send(struct process *process, struct packet_header header,
                  const struct bytes parts[PACKET_PARTS])
{
    struct outgoing *outgoing = memory_zeroed(1, sizeof *outgoing);
    outgoing->header = header;
    uv_buf_t buffers[1 + PACKET_PARTS] = {{(char *)&outgoing->header, sizeof header}};
    unsigned count = 1;
    for (int i = 0; parts && i < PACKET_PARTS; i++) {
        outgoing->header.sizes[i] = parts[i].size;
        if (parts[i].size)
            buffers[count++] = (uv_buf_t){(char *)parts[i].data, parts[i].size};
    }
    if (uv_write(&outgoing->write, (uv_stream_t *)&process->channel, buffers, count, on_sent))
        free(outgoing);
}
