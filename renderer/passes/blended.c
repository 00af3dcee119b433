/* Blended surfaces, in order at each pixel. Every fragment is shaded once and put in its pixel's
 * list; the lists are merge-sorted by depth, and then composed front to back. Where the fragments
 * outgrow their buffer, the image is done in smaller regions. */
#include "renderer/passes/meshes.h"

#include "base/memory.h"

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
    struct frame *frame;
    struct addition addition;
    struct defines shading_defines, list_defines;
    size_t fragment_bytes;
    struct visible_draw *room; /* for the draws of one region */
};

static struct tally collect(const struct blending *blending, struct rect region)
{
    struct frame *frame = blending->frame;
    size_t list_bytes = sizeof(struct tally) + 2 * sizeof(uint32_t) * (size_t)rect_area(region);
    void *empty = memory_zeroed(list_bytes, 1);
    gl_set_storage(frame->gl, STORAGE_LISTS, empty, list_bytes);
    free(empty);
    size_t room = frame->gl->storage_bytes[STORAGE_FRAGMENTS] / blending->fragment_bytes;
    frame->list_region[0] = (float)region.left;
    frame->list_region[1] = (float)region.top;
    frame->list_region[2] = (float)(region.right - region.left);
    frame->list_region[3] = (float)room;

    struct draw_list draws = {.items = blending->room};
    for (size_t i = 0; i < frame->blended.count; i++)
        if (!rect_is_empty(rect_intersection(frame->blended.items[i].rect, region)))
            draws.items[draws.count++] = frame->blended.items[i];
    /* Nothing is written to it: it gives the rasteriser the G-buffer's samples. */
    targets_attach(&frame->gbuffer.targets[GBUFFER_PAINT], 1, NULL);
    gl_set_state((struct gl_state){.scissor = &region, .no_color = true});
    meshes_draw(frame, &draws, MESHES_FORWARD, &blending->shading_defines);
    struct tally tally;
    gl_read_storage(frame->gl, STORAGE_LISTS, &tally, sizeof tally);
    return tally;
}

static void compose(const struct blending *blending, struct rect region, uint32_t longest_list)
{
    struct frame *frame = blending->frame;
    struct gl *gl = frame->gl;
    addition_attach(&blending->addition, frame->hiding, NULL);
    gl_set_state((struct gl_state){.scissor = &region, .no_color = true});
    for (uint32_t run = 1; run < longest_list && run < MOST_IN_LIST; run *= 2) {
        program_use_fullscreen(gl, "fragments_sort.frag", &blending->list_defines);
        program_set(gl, "u_region", frame->list_region);
        program_set_int(gl, "u_run", (int)run);
        gl_draw_fullscreen(gl);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
    gl_set_state((struct gl_state){.scissor = &region, .blend = blending->addition.blend});
    program_use_fullscreen(gl, "fragments_compose.frag", &blending->list_defines);
    program_set(gl, "u_region", frame->list_region);
    gl_draw_fullscreen(gl);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT);
    if (longest_list > MOST_IN_LIST)
        warnings_add(frame->warnings,
                     "more than %d blended surfaces lie on one pixel; the rest are left out",
                     MOST_IN_LIST);
}

static void reserve_fragments(const struct blending *blending, double count)
{
    struct gl *gl = blending->frame->gl;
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
    if (rect_area(region) > MOST_REGION_PIXELS) {
        blend_in_strips(blending, region, rect_area(region) / MOST_REGION_PIXELS);
        return;
    }
    reserve_fragments(blending, 2 * rect_area(region));
    struct tally tally = collect(blending, region);
    double bytes = (double)tally.fragment_count * (double)blending->fragment_bytes;
    if (bytes > (double)blending->frame->gl->storage_bytes[STORAGE_FRAGMENTS]) {
        /* With some to spare, since the strips will not share them evenly. */
        reserve_fragments(blending, 1.5 * tally.fragment_count);
        blend_in_strips(blending, region, 1.5 * bytes / (double)most_fragment_bytes);
    } else if (tally.fragment_count) {
        compose(blending, region, tally.longest_list);
    }
}

void pass_blended(struct frame *frame)
{
    frame_stage(frame, "forward");
    /* The G-buffer's own lists stay, for its lighting. */
    struct lights deferred = frame->lights;
    frame->lights.tile_lists = NULL;
    if (frame->lights.local_count)
        pass_tiles(frame, true);
    if (!frame->hiding)
        frame->hiding = target_take(frame->gl, GL_RGBA32F, frame->view->width, frame->view->height);
    target_draw_to(frame->hiding);
    targets_clear();

    bool multisampled = frame->gbuffer.depth->samples > 1;
    struct blending blending = {
        .frame = frame,
        .addition = addition_begin(frame, &frame->veil),
        .room = memory_zeroed(frame->blended.count, sizeof *blending.room),
    };
    int layer_count = layers_define(frame, &blending.list_defines);
    define_if(&blending.list_defines, multisampled, "SIGNATURE_TARGET");
    blending.fragment_bytes = 4 * sizeof(float) * (1 + layer_count + multisampled);
    blending.shading_defines = frame_shading_defines(frame, blending.list_defines, LOCAL_TILES);
    define_number(&blending.list_defines, "HIDING_LOCATION", layer_count);
    struct rect covered = {0};
    for (size_t i = 0; i < frame->blended.count; i++)
        covered = rect_union(covered, frame->blended.items[i].rect);
    blend_region(&blending, covered);
    addition_end(frame, &blending.addition);

    free(blending.room);
    target_give_back(&frame->lights.tile_lists);
    frame->lights = deferred;
}
