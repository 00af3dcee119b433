#include "renderer/passes/annotations.h"

#include "base/memory.h"
#include "renderer/passes/aim.h"
#include "renderer/passes/annotation_scan.h"
#include "renderer/passes/meshes.h"
#include "renderer/plan/silhouettes.h"
#include "renderer/scene/lens_map.h"

#include <inttypes.h>
#include <stdlib.h>

/* The pixel of the view that one of a distorted image is taken from; x is -1 for none. */
struct source {
    int16_t x, y;
};

struct measuring {
    const struct run *run;
    struct pixels read;
    int *run_tops;
    struct pixels distorted; /* with `sources`, for each pixel of a lens's part */
    struct source *sources;
};

static void draw_sheet(const struct run *run, const struct sheet *sheet)
{
    struct step step = *run->step;
    struct run aimed = *run;
    step.view = sheet->view;
    aimed.step = &step;
    aimed.view = aim_view(run->gl, run->plan, &step);
    run_attach(run);
    /* llvmpipe clears a part by drawing it, which is several times slower for each pixel. */
    bool small = 4 * rect_area(sheet->covered) < (double)run->view.width * run->view.height;
    gl_set_state((struct gl_state){.scissor = small ? &sheet->covered : NULL});
    targets_clear();
    for (int layer = 0; layer < sheet->layer_count; layer++) {
        struct mesh_options options = {.fragment = "id_layer.frag"};
        define_if(&options.defines, layer == 0, "FIRST_LAYER");
        gl_set_state((struct gl_state){0});
        if (layer)
            glColorMask(GL_FALSE, layer == 1, layer == 2, layer == 3);
        step.meshes = sheet->layers[layer].solid;
        meshes_draw(&aimed, &options);
        step.meshes = sheet->layers[layer].blended;
        meshes_draw(&aimed, &options);
    }
}

/* Cut-outs that are like noise, one behind the other, could take any amount of memory. */
static bool is_within_limit(const struct run *run)
{
    uint64_t most = run->plan->given.limits->frame_bytes;
    if (!run->gl->failed && run->annotations->run_count * MASK_RUN_BYTES > most) {
        error_set(&run->gl->failure, ERROR_LIMIT,
                  "the masks of the annotations take more than the limit frame_bytes, %" PRIu64,
                  most);
        run->gl->failed = true;
    }
    return !run->gl->failed;
}

static void find_sources(struct measuring *measuring)
{
    const struct plan_request *given = &measuring->run->plan->given;
    struct rect area = given->lens_part->area;
    size_t count = (size_t)rect_area(area);
    measuring->distorted = (struct pixels){memory_zeroed(count, sizeof(uint32_t)), area};
    struct source *source = measuring->sources = memory_zeroed(count, sizeof *source);
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++) {
            int column = -1, row = 0;
            struct vec3 ray;
            if (lens_map_ray(given->lens_map, x, y, &ray))
                lens_part_nearest(given->lens_part, ray, &column, &row);
            *source++ =
                (struct source){(int16_t)column, (int16_t)(row - measuring->run->step->view->top)};
        }
}

/* `owners` has the id of each cell of a layer, or is NULL where the bits are ids. */
static void scan_distorted(const struct measuring *measuring, enum mask_kind kind, uint32_t bits,
                           const uint16_t *owners)
{
    const struct view *view = &measuring->run->view;
    struct rect read = measuring->read.area;
    for (size_t i = 0, count = (size_t)rect_area(measuring->distorted.area); i < count; i++) {
        int x = measuring->sources[i].x, y = measuring->sources[i].y;
        uint32_t value = 0;
        if (x >= read.left && x < read.right && y >= read.top && y < read.bottom)
            value =
                bits &
                measuring->read
                    .values[(size_t)(y - read.top) * (read.right - read.left) + (x - read.left)];
        if (value && owners)
            value = owners[sheet_cell(y, view->height) * SHEET_CELLS + sheet_cell(x, view->width)];
        measuring->distorted.values[i] = value;
    }
    scan_columns(&(struct scan){measuring->run->annotations, kind, measuring->distorted.area,
                                .bits = UINT16_MAX, .run_tops = measuring->run_tops},
                 measuring->distorted);
}

static uint32_t layer_bits(int layer)
{
    return 0xFFU << 8 * layer;
}

static void scan_distorted_layer(const struct measuring *measuring, const struct sheet *sheet,
                                 int layer)
{
    const struct view *view = &sheet->view->view;
    uint16_t owners[SHEET_CELLS * SHEET_CELLS] = {0};
    for (const struct silhouette *each = sheet->silhouettes;
         each < sheet->silhouettes + sheet->count; each++) {
        if (each->layer != layer)
            continue;
        struct rect cells = sheet_cells(each->rect, view);
        for (int y = cells.top; y < cells.bottom; y++)
            for (int x = cells.left; x < cells.right; x++)
                owners[y * SHEET_CELLS + x] = each->id;
    }
    scan_distorted(measuring, MASK_FULL, layer_bits(layer), owners);
}

static void measure_seen(struct measuring *measuring)
{
    const struct run *run = measuring->run;
    struct rect area = measuring->read.area = run->step->view->draws.covered;
    if (rect_is_empty(area))
        return;
    target_read_area(run->reads[ROLE_SOURCE], area, measuring->read.values);
    if (measuring->sources)
        scan_distorted(measuring, MASK_SEEN, UINT16_MAX, NULL);
    else
        scan_columns(&(struct scan){run->annotations, MASK_SEEN, area, 0, run->step->view->top,
                                    UINT16_MAX, 0, measuring->run_tops},
                     measuring->read);
}

static void measure_sheet(struct measuring *measuring, const struct sheet *sheet)
{
    const struct run *run = measuring->run;
    draw_sheet(run, sheet);
    measuring->read.area = sheet->covered;
    target_read_area(run->writes[ROLE_RESULT], sheet->covered, measuring->read.values);
    if (measuring->sources) {
        for (int layer = 0; layer < sheet->layer_count; layer++)
            scan_distorted_layer(measuring, sheet, layer);
        return;
    }
    for (const struct silhouette *each = sheet->silhouettes;
         each < sheet->silhouettes + sheet->count; each++)
        scan_columns(&(struct scan){run->annotations, sheet->outside ? MASK_OUTSIDE : MASK_FULL,
                                    each->rect, sheet->left, sheet->view->top,
                                    layer_bits(each->layer), each->id, measuring->run_tops},
                     measuring->read);
}

void pass_annotations(struct run *run)
{
    if (!is_within_limit(run))
        return;
    const struct lens_map *map = run->plan->given.lens_map;
    struct measuring measuring = {
        .run = run,
        .read.values = memory_resize(NULL, target_read_bytes(run->reads[ROLE_SOURCE]), 1),
        .run_tops = memory_zeroed(map ? map->width : run->view.width, sizeof(int))};
    if (map)
        find_sources(&measuring);
    measure_seen(&measuring);
    for (const struct sheet *sheet = run->step->view->sheets; is_within_limit(run) && sheet;
         sheet = sheet->next)
        measure_sheet(&measuring, sheet);
    aim_view(run->gl, run->plan, run->step);
    free(measuring.sources);
    free(measuring.distorted.values);
    free(measuring.run_tops);
    free(measuring.read.values);
}
