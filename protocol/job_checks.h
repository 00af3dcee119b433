/* The rules of a job that span several fields, and the warnings about fields with no effect. */
#pragma once

#include "protocol/job_names.h"

field_hook read_material_name, read_object_name;

field_hook check_materials, check_mesh_normals, check_part, check_joint, check_object,
    check_objects;
field_hook check_light, check_lights, check_ambient_color, check_background, check_environment,
    check_scene;
field_hook check_camera, check_output, check_outputs, check_file_hash, check_files;
field_hook check_object_change, check_frame, check_frame_list, check_sequence, check_job;
