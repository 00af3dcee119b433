/* What passes between the front and a worker: packets over a socket pair, and a page of shared
 * memory. Both ends are the same executable, so structs travel as they are.
 *
 * The front asks for one frame at a time, a "step". Every step is answered by one PACKET_STEP_END,
 * and a job's steps are answered in order. A job with a question has one step, and no outputs. */
#pragma once

#include "base/string_set.h"
#include "protocol/device_report.h"
#include "protocol/limits.h"
#include "protocol/message.h"

#include <cjson/cJSON.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <sys/uio.h>

#define WORKER_FLAG "--worker-process"

enum { CHANNEL_SOCKET = 3, CHANNEL_PAGE = 4 }; /* the worker's descriptors */

enum { MOST_STEPS = 16 }; /* that a worker has been sent and has not ended */

struct begun_step {
    _Atomic uint64_t job, began_ns; /* by uv_hrtime, which all processes share */
    atomic_bool alone;
};

struct shared_page {
    /* Written by the front before the worker starts. */
    pid_t front;
    int device;
    unsigned threads;
    uint64_t cache_bytes;
    struct limits limits;
    char assets[PATH_MAX];

    /* Written by the worker: what it was doing, should it die without a word. */
    _Atomic uint64_t steps_begun, jobs_opened;
    _Atomic uint64_t paused_ns;          /* when it last put a step aside, in opening a long list */
    struct begun_step begun[MOST_STEPS]; /* a ring, by the count of steps before each */
    _Atomic uint64_t cache_hits, cache_misses, cache_evictions, cached_bytes;
};

enum packet_kind {
    /* To the worker */
    PACKET_CHECK, /* parse a job that has to wait, and answer PACKET_CHECKED */
    PACKET_OPEN,  /* a job, and its first step */
    PACKET_STEP,
    PACKET_CLOSE, /* forget the job, and skip its remaining steps */

    /* To the front */
    PACKET_READY,    /* a struct device_report, or an error */
    PACKET_CHECKED,  /* nothing, or an error */
    PACKET_FAILED,   /* an error that ends the job */
    PACKET_OPENED,   /* `frame_count` and `frame_bytes`; only sent for a sequence */
    PACKET_OUTPUT,   /* one image */
    PACKET_LAYER,    /* one frame of a stacked output */
    PACKET_STEP_END, /* without parts if the step failed or was skipped */
    PACKET_KIND_COUNT
};

enum { PACKET_PARTS = 4 };

/* The parts of each kind. A struct comes first, where it is aligned. */
enum { JOB_UPLOADS, JOB_TEXT, JOB_ATTACHMENTS };       /* CHECK and OPEN */
enum { FAILURE_ERROR, FAILURE_MISSING_FILES };         /* a struct error; a JSON list */
enum { READY_REPORT = 1 };                             /* after an empty FAILURE_ERROR */
enum { OUTPUT_FILE, OUTPUT_HEADER, OUTPUT_FILE_NAME }; /* the header has no type and no id */
enum { LAYER_CAMERA = 3 }; /* after those, of which only the last frame has header and name */
enum { STEP_WARNINGS, STEP_STATS, STEP_OBJECTS }; /* JSON; objects only with the last frame */
enum { STEP_ANSWER = STEP_OBJECTS };              /* JSON, for a question */

enum job_kind {
    JOB_IN_REQUEST, /* part of a TCP request, so a syntax error is bad_request */
    JOB_DOCUMENT,
    JOB_DRAKE_DEPTH,
    JOB_DRAKE_LABEL,
};

struct packet_header {
    enum packet_kind kind;
    enum job_kind job_kind;
    struct question question;
    uint64_t job, client; /* serial numbers, from 1 */
    uint64_t owner;       /* see server_identify_owner */
    uint64_t first_frame; /* that the client asked for */
    uint64_t frame, frame_count, frame_bytes, stack_bytes;
    uint64_t waited_until_ns; /* when a step began, plus its wait to be sent after earlier ones */
    bool alone;       /* no other step may overlap this one, so that a fault shows whose it is */
    bool only_output; /* the job makes no other */
    bool is_json;     /* the job that failed was at least well-formed */
    uint64_t sizes[PACKET_PARTS];
};

/* One allocation: free() it. A NUL follows the last part. */
struct packet {
    struct packet_header header;
    _Alignas(8) uint8_t body[];
};

/* JOB_UPLOADS is an array of these, sorted by hash. */
struct upload_location {
    char sha256[SHA256_HEX_LENGTH + 1];
    int descriptor; /* in the front */
    uint64_t size;
};

struct device_report {
    char name[256], version[256];
    bool software, tuned_for_cpu;
    int device;
    struct gpu_survey gpus;
};

size_t packet_body_size(const struct packet_header *header);

/* With room for the body, which the caller fills. */
struct packet *packet_create(const struct packet_header *header);

struct bytes packet_part(const struct packet *packet, int part);

/* Returns false if the packet carries no error. */
bool packet_error(const struct packet *packet, struct error *err);

/* Accepts NULL. */
struct bytes text_bytes(const char *text);

cJSON *json_from_strings(const struct string_set *strings);

/* Blocks, and uses up `parts`. Sets errno on failure. */
bool write_fully(int descriptor, struct iovec *parts, int count);
