#include "renderer/passes/blended.h"

#include "base/memory.h"
#include "renderer/passes/backdrop.h"
#include "renderer/passes/lights.h"
#include "renderer/passes/meshes.h"

#include <stdlib.h>

/* MOST_IN_LIST of shaders/lighting/fragment_lists.glsl: more would pass llvmpipe's limit on loops.
 */
enum { MOST_IN_LIST = 16384, MOST_REGION_PIXELS = 1 << 20 };
static const size_t most_fragment_bytes = 64 * MIB;

/* The start of the block Lists. */
struct tally {
    uint32_t fragment_count, longest_list;
};

struct blending {
    const struct run *run;
    struct defines shading_defines, list_defines;
    size_t fragment_bytes;
};

static void describe_region(const struct blending *blending, struct rect region, float described[4])
{
    size_t room = blending->run->gl->storage_bytes[STORAGE_FRAGMENTS] / blending->fragment_bytes;
    vec3_store(vec3(region.left, region.top, region.right - region.left), described);
    described[3] = (float)room;
}

static struct tally collect(const struct blending *blending, struct rect region)
{
    const struct run *run = blending->run;
    size_t list_bytes = sizeof(struct tally) + 2 * sizeof(uint32_t) * (size_t)rect_area(region);
    void *empty = memory_zeroed(list_bytes, 1);
    gl_set_storage(run->gl, STORAGE_LISTS, empty, list_bytes);
    free(empty);
    float described[4];
    describe_region(blending, region, described);
    /* Nothing is written to it: it gives the rasteriser the G-buffer's samples. */
    targets_attach(&run->reads[run->reads[ROLE_PACKED] ? ROLE_PACKED : ROLE_PAINT], 1, NULL);
    gl_set_state((struct gl_state){.scissor = &region, .no_color = true});
    meshes_draw(run, &(struct mesh_options){"forward.frag", blending->shading_defines, &region,
                                            .list_region = described});
    struct tally tally;
    gl_read_storage(run->gl, STORAGE_LISTS, &tally, sizeof tally);
    return tally;
}

static void use_composing(const struct blending *blending)
{
    const struct run *run = blending->run;
    struct defines defines = blending->list_defines;
    if (!run->reads[ROLE_BEHIND_LIT]) {
        program_use_fullscreen(run->gl, "fragments_compose.frag", &defines);
        return;
    }
    run_define_tone_map(run, &defines);
    backdrop_define(run, &defines);
    program_use_fullscreen(run->gl, "glass_compose.frag", &defines);
    run_bind(run);
    backdrop_bind(run);
}

static void sort_lists(const struct blending *blending, const float described[4],
                       uint32_t longest_list, bool by_order)
{
    struct gl *gl = blending->run->gl;
    for (uint32_t run = 1; run < longest_list && run < MOST_IN_LIST; run *= 2) {
        program_use_fullscreen(gl, "fragments_sort.frag", &blending->list_defines);
        program_set(gl, "u_region", described);
        program_set_int(gl, "u_run", (int)run);
        program_set_int(gl, "u_by_order", by_order);
        gl_draw_fullscreen(gl);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
}

static void compose(const struct blending *blending, struct rect region, uint32_t longest_list)
{
    struct gl *gl = blending->run->gl;
    float described[4];
    describe_region(blending, region, described);
    run_attach(blending->run);
    gl_set_state((struct gl_state){.scissor = &region, .no_color = true});
    /* Of three fragments, each may be level with the next but not with the third. Their order then
     * depends on the list's, which on a GPU differs from run to run. */
    if (!gl->device.can.tuned_for_cpu && longest_list > 2)
        sort_lists(blending, described, longest_list, true);
    sort_lists(blending, described, longest_list, false);
    gl_set_state((struct gl_state){.scissor = &region,
                                   .blend = blending->run->step->adds ? BLEND_ADD : BLEND_OFF});
    use_composing(blending);
    program_set(gl, "u_region", described);
    gl_draw_fullscreen(gl);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    if (longest_list > MOST_IN_LIST)
        warnings_add(blending->run->warnings,
                     "more than %d blended surfaces lie on one pixel; the rest are left out",
                     MOST_IN_LIST);
}

static void reserve_fragments(const struct blending *blending, double count)
{
    struct gl *gl = blending->run->gl;
    size_t bytes = (size_t)fmin(count * (double)blending->fragment_bytes, most_fragment_bytes);
    if (bytes > gl->storage_bytes[STORAGE_FRAGMENTS])
        gl_set_storage(gl, STORAGE_FRAGMENTS, NULL, bytes);
}

static void blend_region(const struct blending *blending, struct rect region);

static void blend_in_strips(const struct blending *blending, struct rect region, double wanted)
{
    bool rows = region.bottom - region.top >= region.right - region.left;
    int start = rows ? region.top : region.left;
    int length = (rows ? region.bottom : region.right) - start;
    int count = (int)fmin(ceil(wanted), length);
    for (int i = 0; i < count; i++) {
        struct rect strip = region;
        *(rows ? &strip.top : &strip.left) = start + length * i / count;
        *(rows ? &strip.bottom : &strip.right) = start + length * (i + 1) / count;
        blend_region(blending, strip);
    }
}

static void blend_region(const struct blending *blending, struct rect region)
{
    /* One layer should fit, or the region is shaded in vain before it is divided. */
    double most_pixels = fmin(MOST_REGION_PIXELS,
                              0.8 * (double)most_fragment_bytes / (double)blending->fragment_bytes);
    if (rect_area(region) > most_pixels) {
        blend_in_strips(blending, region, rect_area(region) / most_pixels);
        return;
    }
    reserve_fragments(blending, 2 * rect_area(region));
    struct tally tally = collect(blending, region);
    double bytes = (double)tally.fragment_count * (double)blending->fragment_bytes;
    if (bytes > (double)blending->run->gl->storage_bytes[STORAGE_FRAGMENTS]) {
        /* With some to spare, since the strips will not share them evenly. */
        reserve_fragments(blending, 1.5 * tally.fragment_count);
        blend_in_strips(blending, region, 1.5 * bytes / (double)most_fragment_bytes);
    } else if (tally.fragment_count) {
        compose(blending, region, tally.longest_list);
    }
}

void pass_blended(struct run *run)
{
    if (run->step->meshes->count == 0)
        return;
    bool multisampled = run->reads[ROLE_DEPTH]->samples > 1;
    struct blending blending = {.run = run};
    run_define_writes(run, &blending.list_defines);
    define_if(&blending.list_defines, multisampled, "MULTISAMPLED");
    bool glass = run->reads[ROLE_BEHIND_LIT];
    define_if(&blending.list_defines, glass, "WITH_GLASS");
    define_if(&blending.list_defines, run->step->splits, "SPLIT_LAYERS");
    define_if(&blending.list_defines, run->reads[ROLE_GROUND], "GROUND");
    blending.shading_defines = blending.list_defines;
    define_if(&blending.shading_defines, !run->gl->device.can.software, "RACING_FRAGMENTS");
    define_if(&blending.shading_defines, run->reads[ROLE_OPENNESS], "OPENNESS");
    run_define_tone_map(run, &blending.shading_defines);
    lights_define(run, run->reads[ROLE_TILE_LISTS], &blending.shading_defines);
    int vectors = 1 + multisampled + 3 * glass; /* of struct Fragment */
    for (enum role layer = ROLE_COLOR; layer <= ROLE_GLOW; layer++)
        vectors += run->writes[layer] != NULL;
    blending.fragment_bytes = 4 * sizeof(float) * vectors;
    blend_region(&blending, run->step->view->draws.blended.covered);
}
