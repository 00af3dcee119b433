#include "renderer/assets/models/model.h"

#include "base/memory.h"
#include "renderer/assets/models/formats.h"

#include <stdlib.h>

struct material material_default(void)
{
    struct material material = {
        .color = {1, 1, 1, 1},
        .metallic = 1,
        .roughness = 1,
        .normal_scale = 1,
        .occlusion_strength = 1,
        .alpha_cutoff = 0.5F,
        .specular = {1, 1, 1},
        .glossiness = 1,
    };
    for (int slot = 0; slot < MAP_COUNT; slot++)
        material.maps[slot].transform[0][0] = material.maps[slot].transform[1][1] = 1;
    return material;
}

static bool check_scene(struct loader *loader)
{
    const struct model_data *data = loader->data;
    const struct mat4 *matrices = model_rest_matrices(data, &loader->scratch);
    bool draws = false;
    for (size_t i = 0; i < data->model.node_count; i++) {
        if (!matrix_is_finite(&matrices[i]))
            return LOADER_FAIL(loader, ERROR_BAD_ASSET, "",
                               "the transforms down to node \"%s\" are too large or not finite",
                               data->model.nodes[i].name);
        draws |= data->nodes[i].mesh_count > 0;
    }
    if (!draws)
        LOADER_WARN(loader, "the model has nothing to draw");
    return true;
}

struct model *model_load(const struct file *file, struct file_set *files,
                         const struct limits *limits, struct error *err)
{
    struct buffer content = {0};
    if (!file_read(file, &content, err)) {
        buffer_release(&content);
        return NULL;
    }
    struct model_data *data = memory_zeroed(1, sizeof *data);
    data->model.axes = mat4_identity();
    struct loader loader = {
        .data = data,
        .arena = &data->arena,
        .file = file,
        .files = files,
        .limits = limits,
        .err = err,
        .next_dependency = &data->dependencies,
    };
    bool ok = formats_read(&loader, &content) && check_scene(&loader);
    free(loader.vertex_numbers);
    arena_release(&loader.scratch);
    buffer_release(&content);
    if (!ok) {
        if (err->code != ERROR_MISSING_FILES)
            error_prefix(err, "%s", file->name);
        model_destroy(&data->model);
        return NULL;
    }
    data->model.bytes = sizeof *data + data->arena.bytes;
    return &data->model;
}

void model_destroy(struct model *model)
{
    if (!model)
        return;
    struct model_data *data = (struct model_data *)model;
    string_set_release(&model->warnings);
    arena_release(&data->arena);
    free(data);
}

bool model_is_current(const struct model *model, const struct file *file, struct file_set *files)
{
    const struct model_data *data = (const struct model_data *)model;
    for (const struct dependency *used = data->dependencies; used; used = used->next) {
        const struct file *now;
        struct error ignored;
        enum file_lookup lookup =
            files_find_reference(files, file, used->reference, &now, &ignored);
        if (lookup != (used->found ? FILE_FOUND : FILE_ABSENT) ||
            (used->found && !content_key_equal(now->key, used->key)))
            return false;
    }
    return true;
}

double model_animation_end(const struct model *model, size_t animation)
{
    return ((const struct model_data *)model)->animations[animation].end;
}
