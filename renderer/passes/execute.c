#include "renderer/passes/execute.h"

#include "base/memory.h"
#include "renderer/passes/aim.h"
#include "renderer/passes/annotations.h"
#include "renderer/passes/backdrop.h"
#include "renderer/passes/bands.h"
#include "renderer/passes/blended.h"
#include "renderer/passes/geometry.h"
#include "renderer/passes/ground.h"
#include "renderer/passes/inspect.h"
#include "renderer/passes/lighting.h"
#include "renderer/passes/lights.h"
#include "renderer/passes/outputs.h"
#include "renderer/passes/post.h"
#include "renderer/passes/resolve.h"
#include "renderer/passes/sky_shadows.h"
#include "renderer/passes/ssao.h"
#include "renderer/passes/tiles.h"
#include "renderer/passes/trace.h"
#include "renderer/passes/volumes.h"

#include <stdlib.h>
#include <string.h>

static void (*const passes[PASS_COUNT])(struct run *run) = {
#define X(id, name) pass_##name,
    PASSES(X)
#undef X
};

static const GLenum formats[TARGET_FORMAT_COUNT] = {
    [TARGET_RGBA8] = GL_RGBA8,
    [TARGET_RGBA16F] = GL_RGBA16F,
    [TARGET_RGBA32F] = GL_RGBA32F,
    [TARGET_R32UI] = GL_R32UI,
    [TARGET_RG32UI] = GL_RG32UI,
    [TARGET_RGBA32UI] = GL_RGBA32UI,
    [TARGET_DEPTH] = GL_DEPTH_COMPONENT32F,
    [TARGET_DEPTH_STENCIL] = GL_DEPTH32F_STENCIL8,
};

/* Takes from the pool what the step is the first to write. */
static void take_targets(struct run *run, struct target **live)
{
    struct target *zeroed[ROLE_COUNT], *zeroed_depth = NULL;
    int zeroed_count = 0;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct plan_target *read = run->step->reads[role], *written = run->step->writes[role];
        run->reads[role] = read ? live[read->number] : NULL;
        if (written && !live[written->number] && written->format != TARGET_TABLE) {
            live[written->number] =
                written->mipmapped
                    ? target_take_mipmapped(run->gl, formats[written->format], written->width,
                                            written->height)
                    : target_take_samples(run->gl, formats[written->format], written->width,
                                          written->height, written->samples);
            if (written->zeroed)
                *(role > ROLE_RESULT ? &zeroed_depth : &zeroed[zeroed_count++]) =
                    live[written->number];
        }
        run->writes[role] = written ? live[written->number] : NULL;
    }
    if (zeroed_count || zeroed_depth) {
        targets_attach(zeroed, zeroed_count, zeroed_depth);
        gl_set_state((struct gl_state){.depth_write = true});
        targets_clear();
        gl_settle(run->gl);
    }
}

static void give_back_targets(const struct run *run, size_t step_number, struct target **live)
{
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct plan_target *used[] = {run->step->reads[role], run->step->writes[role]};
        if (used[1])
            live[used[1]->number] = run->writes[role];
        for (int i = 0; i < 2; i++)
            if (used[i] && used[i]->last_step == step_number)
                target_give_back(&live[used[i]->number]);
    }
}

bool plan_execute(const struct plan *plan, const struct execution *execution, struct error *err)
{
    struct gl *gl = execution->gl;
    struct target **live = memory_zeroed(plan->target_count, sizeof(struct target *));
    gl->saves_memory = gl->device.can.software && plan_keeps_whole_targets(plan);
    shadow_maps_prepare(execution->shadow_maps, &plan->shadows);
    for (const struct plan_target *target = plan->targets; target; target = target->next)
        if (target->format == TARGET_SHADOW_MAPS)
            live[target->number] = &execution->shadow_maps->target;
        else if (target->kept)
            live[target->number] =
                shadow_maps_keep(execution->shadow_maps, target, formats[target->format]);

    struct run run = {.gl = gl,
                      .plan = plan,
                      .outputs = execution->outputs,
                      .annotations = execution->annotations,
                      .warnings = execution->warnings};
    size_t number = 0;
    for (const struct step *step = plan->steps; step; step = step->next, number++) {
        const struct step *before = run.step;
        run.step = step;
        stopwatch_switch(execution->stopwatch, gl, step->stage);
        if (!before || before->view != step->view ||
            memcmp(&before->aim, &step->aim, sizeof step->aim) != 0)
            run.view = aim_view(gl, plan, step);
        take_targets(&run, live);
        passes[step->pass](&run);
        gl_settle(gl);
        give_back_targets(&run, number, live);
    }
    free(live);
    targets_end_frame(gl);
    programs_trim(gl);
    bool ok = gl_check(gl, err);
    shadow_maps_note(execution->shadow_maps, plan, ok);
    return ok;
}
