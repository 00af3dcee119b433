/* The worker's part in Drake's render API: the conventions of its label and depth images. */
#pragma once

#include "protocol/job.h"
#include "protocol/message.h"

/* A zeroed one is empty. */
struct drake_job {
    char scene_sha256[SHA256_HEX_LENGTH + 1]; /* of the label scene; empty if there is none */
    int scene;
    struct buffer image;
    const struct format_row *format; /* the image's */
};

/* Makes a copy of a glTF file in which each material, drawn unlit, gives its baseColorFactor times
 * 255 as the pixel's bytes. Closes `gltf`, a descriptor. */
bool drake_make_label_scene(struct drake_job *drake, int gltf, struct error *err);

/* Turns the .npy file of `output` into Drake's image. For depth, the output's range is the
 * sensor's. The result lives as long as `drake`. */
struct bytes drake_convert_output(struct drake_job *drake, const struct job *job,
                                  struct job_output output, struct bytes npy);

void drake_job_release(struct drake_job *drake);
