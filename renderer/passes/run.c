#include "renderer/passes/run.h"

#include "base/srgb.h"

static const struct {
    const char *sampler, *define;
} roles[ROLE_COUNT] = {
#define X(id, name, sampler, define) {sampler, define},
    ROLES(X)
#undef X
};

struct defines run_defines(const struct run *run)
{
    struct defines defines = {0};
    const struct target *depth =
        run->reads[ROLE_DEPTH] ? run->reads[ROLE_DEPTH] : run->writes[ROLE_DEPTH];
    if (depth) {
        define_if(&defines, true, layout_rows[run->plan->layout].define);
        define_if(&defines, depth->samples > 1, "MULTISAMPLED");
        define_if(&defines,
                  run->reads[ROLE_DEPTH] &&
                      run->plan->given.job->settings.reconstruct == RECONSTRUCT_FRUSTUM,
                  "RECONSTRUCT_FRUSTUM");
    }
    const struct target *packed =
        run->reads[ROLE_PACKED] ? run->reads[ROLE_PACKED] : run->writes[ROLE_PACKED];
    define_if(&defines, packed && packed->format == GL_RGBA32UI, "PACKED_EMISSION");
    for (enum role role = 0; role < ROLE_COUNT; role++)
        define_if(&defines, run->reads[role] && roles[role].define, roles[role].define);
    return defines;
}

void run_define_writes(const struct run *run, struct defines *defines)
{
    int location = 0;
    for (enum role role = 0; role <= ROLE_RESULT; role++) {
        if (run->writes[role] && roles[role].define)
            define_number(defines, roles[role].define, location);
        location += run->writes[role] != NULL;
    }
}

void run_define_tone_map(const struct run *run, struct defines *defines)
{
    define_if(defines, run->step->tone_map == TONE_MAP_NEUTRAL, "TONE_MAP_NEUTRAL");
    define_if(defines, run->step->tone_map == TONE_MAP_ACES, "TONE_MAP_ACES");
}

static void set_background(const struct run *run)
{
    const double *background = run->plan->given.setting->background.value;
    float linear[4] = {[3] = (float)background[3]}, encoded[4] = {[3] = linear[3]};
    for (int i = 0; i < 3; i++) {
        linear[i] = (float)(background[i] * background[3]);
        encoded[i] = (float)(srgb_encode(background[i]) * background[3]);
    }
    program_set(run->gl, "u_background", linear);
    program_set(run->gl, "u_encoded_background", encoded);
}

void run_bind(const struct run *run)
{
    struct gl *gl = run->gl;
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (run->reads[role] && roles[role].sampler)
            program_bind(gl, roles[role].sampler, run->reads[role]->texture, 0);
    if (run->reads[ROLE_SHADOW_MAPS]) /* a sampler object switches their comparison off */
        program_bind(gl, "u_shadow_depths", run->reads[ROLE_SHADOW_MAPS]->texture,
                     gl_sampler(gl, (struct sampler){.wrap_u = WRAP_CLAMP,
                                                     .wrap_v = WRAP_CLAMP,
                                                     .mip = MIP_NONE,
                                                     .magnify_nearest = true,
                                                     .minify_nearest = true}));
    const struct sky *sky = run->plan->given.sky;
    if (sky)
        program_bind(gl, "u_environment", sky->levels, gl_smooth_sampler(gl));
    int shift = run->step->view->lights.tile_shift;
    program_set_int(gl, "u_tile_shift", shift);
    program_set_int(gl, "u_tile_columns", ((run->view.width - 1) >> shift) + 1);
    program_set(gl, "u_sample_offsets", (const float *)gl->sample_offsets);
    set_background(run);
}

void run_attach(const struct run *run)
{
    struct target *attached[ROLE_COUNT];
    int count = 0;
    for (enum role role = 0; role <= ROLE_RESULT; role++)
        if (run->writes[role])
            attached[count++] = run->writes[role];
    targets_attach(attached, count,
                   run->writes[ROLE_DEPTH] ? run->writes[ROLE_DEPTH] : run->reads[ROLE_MASK]);
}

void run_use_fullscreen(const struct run *run, const char *fragment, const struct defines *defines)
{
    run_attach(run);
    program_use_fullscreen(run->gl, fragment, defines);
    run_bind(run);
}
