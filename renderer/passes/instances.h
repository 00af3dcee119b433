/* What differs between the instances of a call, as shaders/material/mesh.vert.glsl takes it. */
#pragma once

#include "renderer/passes/run.h"
#include "renderer/resources/mesh_buffers.h"

/* Fills the device's instance buffer for the step's meshes. Returns the part of it that each call
 * has, which the caller frees. With `within`, draws that cover none of it are left out. */
struct instance_range *instances_upload(const struct run *run, const struct rect *within);

static inline bool run_draws_motion(const struct run *run)
{
    return (run->plan->given.previous_scene && run->writes[ROLE_PROBE]) ||
           run->step->pass == PASS_TRACE;
}
