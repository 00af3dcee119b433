/* What every reader of a format works with: the model so far, its files and its budgets.
 *
 * The first failure sticks, so a reader may take several fields and then look at `failed` once. */
#pragma once

#include "renderer/assets/models/model_data.h"

typedef struct model *part_reader(const struct file *file, struct file_set *files,
                                  const struct limits *limits, struct error *err);

struct loader {
    struct model_data *data;
    struct arena *arena;  /* the model's */
    struct arena scratch; /* released when loading ends */
    const struct file *file;
    struct file_set *files;
    const struct limits *limits;
    struct error *err;
    bool failed;
    const struct dependency **next_dependency;
    part_reader *read_part; /* NULL while a part is read */

    /* Doubles, so that no product of a file's counts can wrap round. */
    double kept_bytes, scratch_bytes, draws, vertices;

    uint32_t *vertex_numbers; /* geometry.c's table; all zero between meshes */
    size_t vertex_number_count;
};

/* Sets the error to "PLACE: message" unless there is one already. `place` may be empty. */
__attribute__((format(printf, 4, 5))) void loader_set_error(struct loader *loader,
                                                            enum error_code code, const char *place,
                                                            const char *format, ...);
#define LOADER_FAIL(...) (loader_set_error(__VA_ARGS__), false)
#define LOADER_WARN(loader, ...) warnings_add(&(loader)->data->model.warnings, __VA_ARGS__)

/* Each counts something against its limit before it is made, and returns false after any failure:
 * geometry that the model or a pose will hold, memory that only loading needs, and what is drawn.
 */
bool loader_charge_kept(struct loader *loader, const char *place, double bytes);
bool loader_charge_scratch(struct loader *loader, const char *place, double bytes);
bool loader_charge_draws(struct loader *loader, const char *place, double draws, double vertices);

/* files_find_reference for a file that the model is made from; model_is_current checks it. */
enum file_lookup loader_find(struct loader *loader, const char *reference, const struct file **file,
                             struct error *err);

/* The same for a file that is a model in any format, which is read. *part lives as long as this
 * model; if it is NULL, `err` says why. */
enum file_lookup loader_read_part(struct loader *loader, const char *reference,
                                  const struct model **part, struct error *err);

/* Notes an image, so that the client sends it together with the other missing files. Returns
 * whether it has yet to. */
bool loader_want(struct loader *loader, const char *reference);

/* Lists one of the file's materials. */
void loader_note_material(struct loader *loader, const char *name, const struct material *material);

/* Fails with ERROR_MISSING_FILES. */
bool loader_fail_missing(struct loader *loader);
