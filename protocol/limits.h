/* Everything that bounds the work and memory one request can cause. Each is checked before the
 * memory is taken, shown by `status` under its name, and can be set when the daemon starts. */
#pragma once

#include <stdint.h>

#define MIB ((uint64_t)1 << 20)

/* name, default, what it bounds */
#define LIMITS(X)                                                                \
    X(job_bytes, 16 * MIB, "a job's JSON")                                       \
    X(parsed_job_bytes, 512 * MIB, "a job once it is parsed")                    \
    X(job_nesting, 64, "nesting of a job's JSON")                                \
    X(image_side, 8192, "an image's width and height")                           \
    X(file_bytes, 1024 * MIB, "one file")                                        \
    X(texture_side, 16384, "a texture's width and height")                       \
    X(objects, 65535, "objects in a job")                                        \
    X(lights, 16384, "lights in a frame, with those of its models")              \
    X(frames, 100000, "frames in a job")                                         \
    X(connections, 1024, "open connections")                                     \
    X(queued_jobs, 4096, "unfinished jobs of all clients")                       \
    X(client_jobs, 1024, "unfinished jobs of one connection")                    \
    X(input_bytes, 64 * MIB, "requests held in memory for all clients")          \
    X(output_bytes, 512 * MIB, "replies held for clients that do not read")      \
    X(request_seconds, 60, "for a large job, a token, 1% of a file")             \
    X(store_bytes, 4096 * MIB, "all uploaded files")                             \
    X(store_files, 16384, "uploaded files")                                      \
    X(worker_bytes, 12288 * MIB, "a worker's resident memory")                   \
    X(shadowed_lights, 32, "lights that cast shadows in a frame")                \
    X(post_effects, 64, "post effects in a frame")                               \
    X(cameras, 256, "cameras in a job")                                          \
    X(outputs, 64, "outputs of a frame")                                         \
    X(frame_bytes, 2048 * MIB, "all outputs of a frame before they are encoded") \
    X(stack_bytes, 512 * MIB, "stacked outputs of a job, and of all jobs")       \
    X(vertices, 200000000, "vertices drawn in a frame, counting every instance") \
    X(draws, 1000000, "meshes drawn in a frame, counting every instance")        \
    X(geometry_bytes, 2048 * MIB, "decoded geometry of a model, and of a frame") \
    X(texture_bytes, 4096 * MIB, "decoded textures of a frame, with their mipmaps")

struct limits {
#define X(name, value, meaning) uint64_t name;
    LIMITS(X)
#undef X
};

extern const struct limits default_limits;

/* Of an output or a camera. It is fixed, since it becomes a part of a file's name. */
enum { LONGEST_IMAGE_NAME = 200 };
