#include "renderer/assets/models/loader.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void loader_set_error(struct loader *loader, enum error_code code, const char *place,
                      const char *format, ...)
{
    if (loader->failed)
        return;
    char message[sizeof loader->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_set(loader->err, code, "%s%s%s", place, *place ? ": " : "", message);
    loader->failed = true;
}

static bool within(struct loader *loader, const char *place, double total, const char *what,
                   const char *name, uint64_t limit)
{
    if (total > (double)limit)
        loader_set_error(loader, ERROR_LIMIT, place,
                         "the model needs at least %.0f %s; the limit %s is %" PRIu64, total, what,
                         name, limit);
    return !loader->failed;
}

bool loader_charge_kept(struct loader *loader, const char *place, double bytes)
{
    loader->kept_bytes += bytes;
    return within(loader, place, loader->kept_bytes, "bytes of geometry", "geometry_bytes",
                  loader->limits->geometry_bytes);
}

bool loader_charge_scratch(struct loader *loader, const char *place, double bytes)
{
    loader->scratch_bytes += bytes;
    return within(loader, place, loader->scratch_bytes, "bytes to be decoded", "geometry_bytes",
                  loader->limits->geometry_bytes);
}

bool loader_charge_draws(struct loader *loader, const char *place, double draws, double vertices)
{
    loader->draws += draws;
    loader->vertices += vertices;
    return within(loader, place, loader->draws, "draws", "draws", loader->limits->draws) &&
           within(loader, place, loader->vertices, "vertices", "vertices",
                  loader->limits->vertices);
}

/* `file` is NULL if it was not found. */
static struct dependency *add_dependency(struct loader *loader, const char *reference,
                                         const struct file *file)
{
    struct dependency *dependency = ARENA_NEW(loader->arena, struct dependency, 1);
    dependency->reference = arena_strdup(loader->arena, reference);
    dependency->found = file;
    if (file)
        dependency->key = file->key;
    *loader->next_dependency = dependency;
    loader->next_dependency = &dependency->next;
    return dependency;
}

enum file_lookup loader_find(struct loader *loader, const char *reference, const struct file **file,
                             struct error *err)
{
    enum file_lookup lookup =
        files_find_reference(loader->files, loader->file, reference, file, err);
    add_dependency(loader, reference, *file);
    return lookup;
}

enum file_lookup loader_read_part(struct loader *loader, const char *reference,
                                  const struct model **part, struct error *err)
{
    const struct file *file;
    enum file_lookup lookup =
        files_find_reference(loader->files, loader->file, reference, &file, err);
    *part = add_dependency(loader, reference, file)->part =
        file ? loader->read_part(file, loader->files, loader->limits, err) : NULL;
    return lookup;
}

bool loader_want(struct loader *loader, const char *reference)
{
    const struct file *file;
    struct error ignored;
    return files_find_reference(loader->files, loader->file, reference, &file, &ignored) ==
           FILE_WANTED;
}

void loader_note_material(struct loader *loader, const char *name, const struct material *material)
{
    struct model *model = &loader->data->model;
    model->materials = memory_reserve(model->materials, &model->material_capacity,
                                      model->material_count + 1, sizeof *model->materials);
    model->materials[model->material_count++] =
        (struct model_material){arena_strdup(loader->arena, name), material};
}

bool loader_fail_missing(struct loader *loader)
{
    files_check_complete(loader->files, NULL, loader->err);
    loader->failed = true;
    return false;
}
