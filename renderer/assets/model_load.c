#include "renderer/assets/model_load.h"

#include "base/memory.h"
#include "renderer/assets/file_types.h"
#include "renderer/assets/models/assimp/formats.h"
#include "renderer/assets/models/content.h"
#include "renderer/assets/models/gltf/gltf.h"
#include "renderer/assets/models/ply/ply.h"
#include "renderer/assets/models/pose.h"
#include "renderer/assets/models/urdf/urdf.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Of two that show the same sign, the earlier one reads the file. */
static const struct model_format *const formats[] = {
    &gltf_format, &glb_format, &obj_format,     &ply_format,
    &stl_format,  &fbx_format, &collada_format, &urdf_format,
};

static const struct model_format *format_named(const char *name)
{
    const char *suffix = strrchr(name, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(formats); i++)
        if (strcasecmp(suffix, formats[i]->suffix) == 0)
            return formats[i];
    return NULL;
}

static const struct model_format *recognise(struct bytes content, const struct model_format *named)
{
    if (!text_start(content).size)
        return NULL;
    enum format_sign end = file_describe_content(content) ? SIGN_OPENING : SIGN_COUNT;
    for (enum format_sign sign = 0; sign < end; sign++)
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            if (formats[i]->shows[sign] && (sign != SIGN_WITH_SUFFIX || formats[i] == named) &&
                formats[i]->shows[sign](content))
                return formats[i];
    return NULL;
}

static bool refuse_unknown(struct loader *loader, const char *description)
{
    struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buffer_printf(&names, "%s%s",
                      !i                          ? ""
                      : i + 1 < COUNT_OF(formats) ? ", "
                                                  : " or ",
                      formats[i]->name);
    loader_set_error(loader, ERROR_UNSUPPORTED, "", "is %s; models are %.*s",
                     description ? description : "in an unknown format", (int)names.size,
                     (char *)names.data);
    buffer_release(&names);
    return false;
}

static bool refuse(struct loader *loader, struct bytes content, const struct model_format *named)
{
    const char *description = file_describe_content(content);
    if (!named)
        return refuse_unknown(loader, description);
    if (description)
        return LOADER_FAIL(loader, ERROR_BAD_ASSET, "", "is %s, not %s %s file", description,
                           named->article, named->name);
    if (bytes_start_with(content, "\xff\xfe") || bytes_start_with(content, "\xfe\xff"))
        return LOADER_FAIL(loader, ERROR_BAD_ASSET, "", "is UTF-16 text; save it as UTF-8");
    return LOADER_FAIL(loader, ERROR_BAD_ASSET, "", "is not %s %s file%s%s", named->article,
                       named->name, named->other_fault ? ", or " : "",
                       named->other_fault ? named->other_fault : "");
}

static bool read_any_format(struct loader *loader, struct buffer *content)
{
    const struct model_format *named = format_named(loader->file->name);
    const struct model_format *format = recognise(buffer_view(content), named);
    return format ? format->read(loader, content) : refuse(loader, buffer_view(content), named);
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

static struct model *load(const struct file *file, struct file_set *files,
                          const struct limits *limits, part_reader *read_part, struct error *err)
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
        .read_part = read_part,
    };
    bool ok = read_any_format(&loader, &content) && check_scene(&loader);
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
    for (const struct dependency *used = data->dependencies; used; used = used->next)
        data->model.bytes += used->part ? used->part->bytes : 0;
    return &data->model;
}

static struct model *load_part(const struct file *file, struct file_set *files,
                               const struct limits *limits, struct error *err)
{
    return load(file, files, limits, NULL, err);
}

struct model *model_load(const struct file *file, struct file_set *files,
                         const struct limits *limits, struct error *err)
{
    return load(file, files, limits, load_part, err);
}

void model_destroy(struct model *model)
{
    if (!model)
        return;
    struct model_data *data = (struct model_data *)model;
    for (const struct dependency *used = data->dependencies; used; used = used->next)
        model_destroy(used->part);
    string_set_release(&model->warnings);
    free(model->materials);
    string_set_release(&model->joint_names);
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
            (used->found && !content_key_equal(now->key, used->key)) ||
            (used->part && !model_is_current(used->part, now, files)))
            return false;
    }
    return true;
}
