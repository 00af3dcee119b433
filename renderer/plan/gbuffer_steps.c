#include "renderer/plan/gbuffer_steps.h"

#include "renderer/plan/lobe_steps.h"

static bool any_emits(const struct draw_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (draw_emits(list->items[i]->draw))
            return true;
    return false;
}

static void add_targets(struct view_steps *steps, enum gbuffer_use use)
{
    const struct plan_request *given = &steps->plan->given;
    const struct needs *needs = &given->needs;
    const struct view_draws *draws = &steps->view->draws;
    bool data = use == GBUFFER_FOR_CENTRES;
    /* Shaders go by depth alone, so only the targets that are read as they are need zeros. */
    bool raw = data && needs->raw_targets;
    bool emits = given->scene->census.emitting &&
                 (any_emits(&draws->opaque) || (needs->data && any_emits(&draws->blended)));
    /* With a stencil, depth takes twice the memory. */
    bool stencil = steps->view->lights.method == LOCAL_VOLUMES && use != GBUFFER_FOR_FOUR_SAMPLES;
    bool third = layout_rows[steps->plan->layout].target_count > 2;
    bool emission = needs->emission && emits;
    /* llvmpipe spends about as much on a multisampled target of 32 bits as on one of 128. */
    bool packs = use == GBUFFER_FOR_FOUR_SAMPLES && given->can->tuned_for_cpu;
    bool surfaces = needs->materials && !packs;
    const struct {
        enum target_format format;
        bool wanted, zeroed;
    } rows[ROLE_COUNT] = {
        [ROLE_PACKED] = {third || emission ? TARGET_RGBA32UI : TARGET_RG32UI, packs},
        [ROLE_PAINT] = {TARGET_RGBA8, surfaces, raw},
        [ROLE_SURFACE] = {TARGET_RGBA8, surfaces, raw},
        [ROLE_NORMAL] = {TARGET_RGBA8, surfaces && third, raw},
        [ROLE_EMISSION] = {TARGET_RGBA8, emission && !packs},
        [ROLE_RELIEF] = {TARGET_RGBA8, steps->view->lights.relief_count > 0},
        [ROLE_IDS] = {TARGET_RGBA8, data && needs->ids, true},
        [ROLE_PROBE] = {TARGET_RGBA32F, data && (needs->uvs || given->previous_scene)},
        [ROLE_TRUTH] = {TARGET_RGBA32F, data && needs->truth},
        [ROLE_DEPTH] = {stencil ? TARGET_DEPTH_STENCIL : TARGET_DEPTH, true, true},
    };
    for (enum role role = 0; role <= ROLE_TRUTH; role++)
        steps->now[role] = NULL;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (!rows[role].wanted)
            continue;
        steps->now[role] = add_target(steps->builder, role_names[role], rows[role].format);
        steps->now[role]->samples = use == GBUFFER_FOR_FOUR_SAMPLES ? 4 : 1;
        steps->now[role]->zeroed = rows[role].zeroed;
    }
    add_lobe_targets(steps, data, steps->now[ROLE_DEPTH]->samples);
}

static struct step *add_geometry_step(struct view_steps *steps, const struct mesh_list *meshes,
                                      const char *why)
{
    struct step *step = add_step(steps->builder, PASS_GEOMETRY, why);
    step->meshes = meshes;
    step->writes[ROLE_DEPTH] = steps->now[ROLE_DEPTH];
    return step;
}

static void add_geometry(struct view_steps *steps, const struct mesh_list *meshes, const char *why)
{
    struct step *step = add_geometry_step(steps, meshes, why);
    int count = 0;
    for (enum role role = 0; role <= ROLE_TRUTH; role++) {
        if (!steps->now[role])
            continue;
        if (count == steps->plan->given.can->max_targets) {
            step = add_geometry_step(steps, meshes,
                                     "the device has too few draw buffers for one pass");
            count = 0;
        }
        step->writes[role] = steps->now[role];
        count++;
    }
    steps->now[ROLE_MASK] = NULL;
}

struct opaque_meshes opaque_meshes_of(const struct view_steps *steps)
{
    const struct draw_list *opaque = &steps->view->draws.opaque;
    return (struct opaque_meshes){
        view_meshes(steps, opaque, MESHES_GBUFFER),
        steps->plan->depth_first ? view_meshes(steps, opaque, MESHES_DEPTH) : NULL};
}

void add_gbuffer(struct view_steps *steps, enum gbuffer_use use, struct opaque_meshes meshes)
{
    steps->builder->stage = "geometry";
    add_targets(steps, use);
    if (meshes.depths) {
        struct step *step = add_step(steps->builder, PASS_DEPTH, "hidden texels are never read");
        step->meshes = meshes.depths;
        step->writes[ROLE_DEPTH] = steps->now[ROLE_DEPTH];
    }
    add_geometry(steps, meshes.surfaces,
                 use == GBUFFER_FOR_CENTRES ? "the surfaces at the pixels' centres"
                                            : "the surfaces at the samples");
}

void add_blended_data(struct view_steps *steps)
{
    const struct draw_list *blended = &steps->view->draws.blended;
    steps->builder->stage = "geometry";
    if (blended->count)
        add_geometry(steps, view_meshes(steps, blended, MESHES_BLENDED_DATA),
                     "blended surfaces count in the data from alpha_threshold up");
}

struct plan_target *gbuffer_mask(struct view_steps *steps)
{
    if (steps->now[ROLE_MASK])
        return steps->now[ROLE_MASK];
    /* Volumes give one sum for each pixel, so the samples on edges take their lights from tiles. */
    bool edges = steps->now[ROLE_DEPTH]->samples > 1 && steps->view->lights.method == LOCAL_VOLUMES;
    struct step *step = add_step(steps->builder, PASS_MASK,
                                 edges ? "finds the edges" : "empty pixels are not shaded");
    step->index = edges ? MASK_EDGES : MASK_COVERAGE;
    READ_ROLES(steps, step, ROLE_DEPTH);
    if (edges) {
        READ_ROLES(steps, step, ROLE_PACKED, ROLE_PAINT, ROLE_SURFACE, ROLE_EMISSION);
        read_lit_lobes(steps, step);
    }
    return steps->now[ROLE_MASK] = step->writes[ROLE_MASK] =
               add_target(steps->builder, "mask", steps->now[ROLE_DEPTH]->format);
}
