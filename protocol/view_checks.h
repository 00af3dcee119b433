/* The rules for a job's lenses and named cameras, and for what a frame changes of cameras and
 * settings. */
#pragma once

#include "protocol/field.h"
#include "protocol/job.h"

field_hook check_intrinsics, check_named_camera, check_cameras, check_frame_camera,
    check_camera_change;
field_hook start_from_named_camera, start_from_settings;

/* Once the job has its outputs. */
bool check_image_names(struct field_reader *reader, const cJSON *json, const struct job *job);
