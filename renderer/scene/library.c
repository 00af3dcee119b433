#include "renderer/scene/library.h"

#include "base/memory.h"
#include "renderer/assets/meshes/inline_mesh.h"
#include "renderer/assets/model_load.h"

#include <inttypes.h>
#include <stdlib.h>

struct loaded_mesh {
    struct arena arena;
    struct mesh mesh;
    struct geometry geometry;
};

void library_let_go(struct library *library)
{
    if (library->earlier.entries)
        cache_hold_release(&library->earlier);
}

void library_start_afresh(struct library *library)
{
    library_let_go(library);
    string_set_release(&library->model_names);
    free(library->models);
    *library = (struct library){.uploader = library->uploader,
                                .pool = library->pool,
                                .limits = library->limits,
                                .files = library->files,
                                .warnings = library->warnings,
                                .hold = {.cache = library->hold.cache},
                                .earlier = library->hold};
}

void library_release(struct library *library)
{
    library_start_afresh(library);
    library_let_go(library);
    files_destroy(library->files);
}

/* The cache counts the copy on the device too, and the limit does not. */
static bool has_too_much_geometry(const struct library *library)
{
    return library->geometry_bytes / 2 > library->limits->geometry_bytes;
}

bool library_is_past_a_limit(const struct library *library)
{
    return has_too_much_geometry(library) ||
           library->texture_bytes > library->limits->texture_bytes;
}

static bool count_geometry(struct library *library, size_t bytes, struct error *err)
{
    library->geometry_bytes += bytes;
    return !has_too_much_geometry(library) ||
           FAIL(err, ERROR_LIMIT,
                "the frame's geometry takes more than the limit geometry_bytes, %" PRIu64,
                library->limits->geometry_bytes);
}

static void destroy_model(void *value)
{
    struct loaded_model *loaded = value;
    for (size_t i = 0; i < loaded->model->mesh_count; i++)
        geometry_release(&loaded->geometries[i]);
    free(loaded->geometries);
    model_destroy(loaded->model);
    free(loaded);
}

static struct loaded_model *load_model(struct library *library, const struct file *file,
                                       size_t *bytes, struct error *err)
{
    static uint64_t copies;
    struct content_key key = content_key_derive(file->key, "model", 5);
    struct loaded_model *loaded = cache_find(&library->hold, key, bytes);
    if (loaded && model_is_current(loaded->model, file, library->files))
        return loaded;

    struct model *model = model_load(file, library->files, library->limits, err);
    if (!model)
        return NULL;
    copies++;
    loaded = memory_zeroed(1, sizeof *loaded);
    loaded->model = model;
    loaded->key = content_key_derive(key, &copies, sizeof copies);
    loaded->geometries = memory_zeroed(model->mesh_count, sizeof *loaded->geometries);
    *bytes = model->bytes;
    for (size_t i = 0; i < model->mesh_count; i++) {
        loaded->geometries[i] = geometry_of(&model->meshes[i]);
        *bytes += geometry_bytes(&model->meshes[i]);
    }
    cache_add(&library->hold, key, loaded, *bytes, destroy_model);
    return loaded;
}

const struct loaded_model *library_model(struct library *library, const char *name,
                                         struct error *err)
{
    size_t place;
    if (string_set_find(&library->model_names, name, &place)) {
        if (!library->models[place])
            files_check_complete(library->files, NULL, err);
        return library->models[place];
    }
    const struct file *file;
    const struct loaded_model *loaded = NULL;
    size_t bytes = 0;
    enum file_lookup lookup = files_find(library->files, name, &file, err);
    if (lookup == FILE_FOUND)
        loaded = load_model(library, file, &bytes, err);
    else if (lookup == FILE_WANTED)
        files_check_complete(library->files, NULL, err);
    if (loaded ? !count_geometry(library, bytes, err) : err->code != ERROR_MISSING_FILES)
        return NULL;

    /* One that waits for files is remembered too, so that it is not read for each object. */
    place = string_set_add(&library->model_names, name);
    library->models = memory_reserve(library->models, &library->model_capacity, place + 1,
                                     sizeof(struct loaded_model *));
    library->models[place] = loaded;
    for (size_t i = 0; loaded && i < loaded->model->warnings.count; i++)
        warnings_add(library->warnings, "%s: %s", name, loaded->model->warnings.items[i]);
    return loaded;
}

static void destroy_mesh(void *value)
{
    struct loaded_mesh *loaded = value;
    geometry_release(&loaded->geometry);
    arena_release(&loaded->arena);
    free(loaded);
}

/* From `source`, or without one the shape. */
static struct geometry *load_mesh(struct library *library, struct content_key key,
                                  const struct job_mesh *source, const int shape[2],
                                  struct error *err)
{
    size_t bytes;
    struct loaded_mesh *loaded = cache_find(&library->hold, key, &bytes);
    if (!loaded) {
        loaded = memory_zeroed(1, sizeof *loaded);
        if (!source) {
            loaded->mesh = mesh_from_shape(shape[0], shape[1], &loaded->arena);
        } else if (!mesh_from_job(&loaded->mesh, source, library->files, library->limits,
                                  &loaded->arena, err)) {
            destroy_mesh(loaded);
            return NULL;
        }
        loaded->geometry = geometry_of(&loaded->mesh);
        bytes = loaded->arena.bytes + geometry_bytes(&loaded->mesh);
        cache_add(&library->hold, key, loaded, bytes, destroy_mesh);
    }
    return count_geometry(library, bytes, err) ? &loaded->geometry : NULL;
}

struct geometry *library_shape(struct library *library, enum shape shape, int segments,
                               struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(library->recent_shapes) && i < library->shapes_found; i++)
        if (library->recent_shapes[i].shape == (int)shape &&
            library->recent_shapes[i].segments == segments)
            return library->recent_shapes[i].geometry;
    const int recipe[] = {shape, segments};
    struct content_key key = content_key_derive((struct content_key){0}, recipe, sizeof recipe);
    struct geometry *geometry = load_mesh(library, key, NULL, recipe, err);
    if (geometry)
        library->recent_shapes[library->shapes_found++ % COUNT_OF(library->recent_shapes)] =
            (struct recent_shape){shape, segments, geometry};
    return geometry;
}

struct geometry *library_mesh(struct library *library, const struct job_mesh *source,
                              struct error *err)
{
    struct content_key key;
    if (!mesh_key_from_job(&key, source, library->files, err))
        return NULL;
    return load_mesh(library, content_key_derive(key, "mesh", 4), source, (int[2]){0}, err);
}
