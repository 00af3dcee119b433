#include "protocol/job_checks.h"

#include "base/memory.h"
#include "protocol/field_messages.h"
#include "protocol/job_only_frame.h"
#include "protocol/job_stacks.h"
#include "protocol/job_views.h"
#include "protocol/job_warnings.h"
#include "protocol/view_checks.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_ID = 65535, HASH_DIGITS = 64 };

/* The key as the user spelt it, or as it is here if the object lacks it. */
static const char *spelt(const cJSON *json, const char *key)
{
    const cJSON *child = cJSON_GetObjectItem(json, key);
    return child ? child->string : key;
}

static void warn_if_given(struct field_reader *reader, const cJSON *json, const char *key,
                          const char *circumstance)
{
    if (cJSON_HasObjectItem(json, key))
        field_warn_unused(reader, spelt(json, key), circumstance);
}

static double length_of(double x, double y, double z)
{
    return hypot(hypot(x, y), z);
}

static bool find_name(struct field_reader *reader, const struct string_set *set, const char *what,
                      const char *name, size_t *place)
{
    return string_set_find(set, name, place) ||
           field_refuse_name(reader, what, name, (const char *const *)set->items, set->count);
}

static void add_keys(struct string_set *set, const cJSON *map)
{
    const cJSON *child;
    cJSON_ArrayForEach (child, map)
        string_set_add(set, child->string);
}

/* Materials */

bool check_materials(struct field_reader *reader, const cJSON *json, void *target)
{
    (void)target;
    struct job *job = names_of(reader)->job;
    add_keys(&names_of(reader)->materials, json);
    struct job_material *material = (struct job_material *)job->scene.materials; /* just read */
    const cJSON *item;
    cJSON_ArrayForEach (item, json)
        (material++)->name = arena_strdup(&job->arena, item->string);
    return true;
}

bool read_material_name(struct field_reader *reader, const cJSON *json, void *target)
{
    const struct job_names *names = names_of(reader);
    size_t place = 0;
    if (!find_name(reader, &names->materials, "material", json->valuestring, &place))
        return false;
    *(const struct job_material **)target = &names->job->scene.materials[place];
    return true;
}

/* Objects */

bool check_mesh_normals(struct field_reader *reader, const cJSON *json, void *target)
{
    struct job_mesh *mesh = target;
    mesh->smooth = mesh->normals.file && strcasecmp(mesh->normals.file, "smooth") == 0;
    if (mesh->smooth)
        mesh->normals.file = NULL;
    else if (mesh->normals.file)
        string_set_add(reader->files, mesh->normals.file);
    return !mesh->smooth || mesh->mode == MESH_TRIANGLES ||
           REFUSE(reader, spelt(json, "normals"),
                  "only triangles have smooth normals; give lines and points their own, or none");
}

bool check_part(struct field_reader *reader, const cJSON *json, void *target)
{
    ((struct job_part *)target)->node = arena_strdup(reader->arena, json->string);
    return true;
}

bool check_joint(struct field_reader *reader, const cJSON *json, void *target)
{
    ((struct job_joint *)target)->name = arena_strdup(reader->arena, json->string);
    return true;
}

/* `source` is the object that says what is drawn: the one in `json`, or the one that it changes. */
static void warn_about_source(struct field_reader *reader, const cJSON *json,
                              const struct job_object *source)
{
    static const char *const model_keys[] = {"up_axis", "normalize", "parts",  "joints",
                                             "lights",  "animation", "variant"};
    for (size_t i = 0; !source->model && i < COUNT_OF(model_keys); i++)
        warn_if_given(reader, json, model_keys[i], "on a shape or a mesh; it is for a model");
    if (!source->shape.given || source->shape.value == SHAPE_BOX ||
        source->shape.value == SHAPE_PLANE)
        warn_if_given(reader, json, "segments", "here; it is for round shapes");
}

bool check_object(struct field_reader *reader, const cJSON *json, void *target)
{
    warn_about_source(reader, json, target);
    return true;
}

/* Refuses the id that the object at `asker` gives at `path` if another has it by default. */
static bool check_id_is_free(struct field_reader *reader, struct optional_int id, size_t asker,
                             const char *path)
{
    const struct job_names *names = names_of(reader);
    const struct job_scene *scene = &names->job->scene;
    size_t owner = (size_t)id.value - 1;
    if (!id.given || owner == asker || owner >= scene->object_count ||
        scene->objects[owner].id.given ||
        (names->frames_read && names->frame_giving_id[owner] == names->frames_read))
        return true;
    error_set(reader->err, ERROR_INVALID_JOB,
              "id %d is also the default id of %s, its place in the list; give that object an "
              "\"id\" too",
              id.value, scene->objects[owner].path);
    error_set_path(reader->err, "%s.id", path);
    return false;
}

static bool check_ids(struct field_reader *reader, const struct job_object *object, size_t place)
{
    for (size_t i = 0; i < object->part_count; i++)
        if (!check_id_is_free(reader, object->parts[i].id, place, object->parts[i].path))
            return false;
    return check_id_is_free(reader, object->id, place, object->path);
}

static bool add_object_name(struct field_reader *reader, const cJSON *json,
                            const struct job_object *objects, size_t place)
{
    struct job_names *names = names_of(reader);
    size_t count = names->objects.count;
    size_t index = string_set_add(&names->objects, objects[place].name);
    if (index < count)
        return REFUSE(reader, spelt(json, "name"), "duplicate name: %s is also called \"%.160s\"",
                      objects[names->object_places[index]].path, objects[place].name);
    names->object_places[index] = place;
    return true;
}

static bool find_object(struct field_reader *reader, const char *name, size_t *place)
{
    size_t index = 0;
    if (!find_name(reader, &names_of(reader)->objects, "object", name, &index))
        return false;
    *place = names_of(reader)->object_places[index];
    return true;
}

/* `parent` may be NULL. */
static bool find_parent(struct field_reader *reader, const struct job_parent *parent)
{
    if (!parent || find_object(reader, parent->object, &((struct job_parent *)parent)->place))
        return true;
    error_set_path(reader->err, "%s", parent->path);
    return false;
}

bool check_objects(struct field_reader *reader, const cJSON *json, void *target)
{
    const struct job_scene *scene = target;
    struct job_object *objects = (struct job_object *)scene->objects;
    names_of(reader)->object_places = memory_zeroed(scene->object_count, sizeof(size_t));
    names_of(reader)->frame_giving_id = memory_zeroed(scene->object_count, sizeof(size_t));
    const cJSON *child = json->child;
    for (size_t place = 0; child; place++, child = child->next) {
        field_enter(reader, NULL, place);
        if (!objects[place].id.given) {
            if (place >= LARGEST_ID)
                return REFUSE(reader, "id", "is required after the first %d objects", LARGEST_ID);
            objects[place].id.value = (int)place + 1;
        }
        if ((objects[place].name && !add_object_name(reader, child, objects, place)) ||
            !check_ids(reader, &objects[place], place))
            return false;
        field_leave(reader);
    }
    for (size_t place = 0; place < scene->object_count; place++)
        if (!find_parent(reader, objects[place].parent))
            return false;
    return job_check_parents(&names_of(reader)->parents, names_of(reader)->job, reader->err);
}

bool read_object_name(struct field_reader *reader, const cJSON *json, void *target)
{
    return find_object(reader, json->valuestring, target);
}

/* Light */

bool check_light(struct field_reader *reader, const cJSON *json, void *target)
{
    struct job_light *light = target;
    if (light->type == LIGHT_POINT)
        memcpy(light->direction, (double[]){0, 0, -1}, sizeof light->direction);
    if (light->type == LIGHT_DIRECTIONAL)
        light->range = 0;
    double length = length_of(light->direction[0], light->direction[1], light->direction[2]);
    if (length < SMALLEST_POSITIVE)
        return REFUSE(reader, spelt(json, "direction"), "the direction is zero");
    for (int i = 0; i < 3; i++)
        light->direction[i] /= length;
    if (!light->shadows && (light->type == LIGHT_DIRECTIONAL ? light->angle : light->radius) > 0)
        warn_if_given(reader, json, light->type == LIGHT_DIRECTIONAL ? "angle" : "radius",
                      "without \"shadows\"");
    return light->inner_angle <= light->outer_angle ||
           REFUSE(reader, spelt(json, "inner_angle"), "%g is greater than \"outer_angle\", %g",
                  light->inner_angle, light->outer_angle);
}

bool check_lights(struct field_reader *reader, const cJSON *json, void *target)
{
    const struct job_scene *scene = target;
    uint64_t shadowed = 0, limit = reader->limits->shadowed_lights;
    const cJSON *child = json->child;
    for (size_t i = 0; child; i++, child = child->next) {
        if (scene->lights[i].shadows && ++shadowed > limit) {
            field_enter(reader, NULL, i);
            return REFUSE_LIMIT(
                reader, spelt(child, "shadows"),
                "more lights cast shadows than the limit of %" PRIu64 " (shadowed_lights)", limit);
        }
    }
    return true;
}

bool check_ambient_color(struct field_reader *reader, const cJSON *json, void *target)
{
    (void)reader, (void)json;
    struct job_ambient *ambient = &((struct job_scene *)target)->ambient;
    memcpy(ambient->ground, ambient->sky, sizeof ambient->ground);
    return true;
}

bool check_environment(struct field_reader *reader, const cJSON *json, void *target)
{
    struct job_environment *environment = target;
    const char *map = environment->file;
    environment->kind = !map || strcasecmp(map, "studio") == 0 ? ENVIRONMENT_STUDIO
                        : strcasecmp(map, "none") == 0         ? ENVIRONMENT_NONE
                                                               : ENVIRONMENT_FILE;
    if (environment->kind == ENVIRONMENT_FILE)
        string_set_add(reader->files, map);
    else
        environment->file = NULL;
    static const char *const keys[] = {"intensity", "rotation", "visible"};
    for (size_t i = 0; environment->kind == ENVIRONMENT_NONE && i < COUNT_OF(keys); i++)
        warn_if_given(reader, json, keys[i], "when \"map\" is \"none\"");
    return true;
}

bool check_background(struct field_reader *reader, const cJSON *json, void *target)
{
    (void)reader, (void)json;
    ((struct job_scene *)target)->background = (struct optional_vector){true, {1, 1, 1, 1}};
    return true;
}

bool check_scene(struct field_reader *reader, const cJSON *json, void *target)
{
    const struct job_environment *environment = &((struct job_scene *)target)->environment;
    if (environment->visible && environment->kind != ENVIRONMENT_NONE)
        warn_if_given(reader, json, "background", "behind a visible environment");
    return true;
}

/* Camera */

/* Whether the axes fail to span space, whatever their lengths. */
static bool is_singular(const double rows[4][4])
{
    double determinant = 0, volume = 1;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        double length = length_of(rows[0][i], rows[1][i], rows[2][i]);
        if (length < SMALLEST_POSITIVE)
            return true;
        volume *= length;
        determinant += rows[0][i] * (rows[1][j] * rows[2][k] - rows[1][k] * rows[2][j]);
    }
    return fabs(determinant) < 1e-6 * volume;
}

static bool check_placement(struct field_reader *reader, const cJSON *json,
                            const struct job_camera *camera)
{
    const double *eye = camera->position.value, *aim = camera->look_at.value,
                 *up = camera->up.value;
    if (camera->parent && camera->from_model.given)
        return REFUSE(reader, spelt(json, "parent"),
                      "give either \"from_model\" or \"parent\", not both");
    if ((camera->position.given || camera->parent) && camera->look_at.given &&
        length_of(eye[0] - aim[0], eye[1] - aim[1], eye[2] - aim[2]) < SMALLEST_POSITIVE)
        return REFUSE(reader, spelt(json, "look_at"),
                      "\"look_at\" equals \"position\", so the camera has no direction");
    if (length_of(up[0], up[1], up[2]) < SMALLEST_POSITIVE)
        return REFUSE(reader, spelt(json, "up"), "the direction is zero");
    if (camera->pose.given && is_singular(camera->pose.rows))
        return REFUSE(
            reader, spelt(json, "pose"),
            "the matrix is singular: an axis has zero scale, or lies in the others' plane");
    return true;
}

static bool check_clip_planes(struct field_reader *reader, const cJSON *json,
                              const struct job_camera *camera)
{
    const struct optional_number planes[] = {camera->near, camera->far};
    for (int i = 0; i < 2; i++)
        if (planes[i].given && planes[i].value < SMALLEST_POSITIVE && !camera->ortho_height.given)
            return REFUSE(
                reader, spelt(json, i ? "far" : "near"),
                "expected a number above 0, not %g; only with \"ortho_height\" may it be less",
                planes[i].value);
    if (camera->near.given && camera->far.given && camera->near.value >= camera->far.value)
        return REFUSE(reader, spelt(json, "near"), "\"near\" (%g) must be less than \"far\" (%g)",
                      camera->near.value, camera->far.value);
    return true;
}

static void warn_about_camera(struct field_reader *reader, const cJSON *json,
                              const struct job_camera *camera)
{
    bool posed = camera->pose.given || camera->from_model.given;
    bool mounted = camera->parent && !camera->orbit.given;
    bool turns = names_of(reader)->turntable;
    bool has_distance = posed || mounted || camera->position.given || camera->orbit.distance.given;
    bool has_target =
        (posed && !turns) || camera->parent || camera->look_at.given || camera->orbit.target.given;
    if (!camera->pose.given && (!mounted || camera->look_at.given))
        warn_if_given(reader, json, "axes", "without \"pose\"");
    if (posed)
        warn_if_given(reader, json, "up", "with \"pose\" or \"from_model\"");
    if (job_camera_fits_height(camera))
        return; /* which is fitted wherever the camera stands */
    if (has_distance)
        warn_if_given(reader, json, "margin", "when the camera's distance is given");
    else if (camera->ortho_height.given)
        warn_if_given(reader, json, "margin", "unless \"ortho_height\" is \"fit\"");
    if (has_distance && has_target)
        warn_if_given(reader, json, "fit", "when the camera is fully placed");
}

bool check_camera(struct field_reader *reader, const cJSON *json, void *target)
{
    warn_about_camera(reader, json, target);
    return find_parent(reader, ((struct job_camera *)target)->parent) &&
           check_placement(reader, json, target) && check_clip_planes(reader, json, target);
}

/* Outputs */

static bool refuse_format(struct field_reader *reader, const char *key,
                          const struct job_output *output)
{
    const char *channels[CHANNEL_COUNT], *formats[FORMAT_COUNT];
    size_t channel_count = 0, format_count = 0;
    for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (format_takes(output->format, channel))
            channels[channel_count++] = channel_names[channel];
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        if (format_takes(format, output->channel))
            formats[format_count++] = format_names[format];
    struct phrase taken = {""}, others = {""};
    for (size_t i = 0; i < channel_count; i++)
        phrase_add(&taken, "%s%s", !i ? "" : i + 1 < channel_count ? ", " : " and ", channels[i]);
    for (size_t i = 0; i < format_count; i++)
        phrase_add(&others, "%s%s", !i ? "" : i + 1 < format_count ? ", " : " or ", formats[i]);
    if (strlen(taken.text) > 80) /* the list would crowd the advice out of the message */
        return REFUSE(reader, key, "%s is not for %s; use %s", format_names[output->format],
                      channel_names[output->channel], others.text);
    return REFUSE(reader, key, "%s is for %s; for %s, use %s", format_names[output->format],
                  taken.text, channel_names[output->channel], others.text);
}

bool check_output(struct field_reader *reader, const cJSON *json, void *target)
{
    struct job_output *output = target;
    enum channel channel = output->channel;
    if (!output->name)
        output->name = channel_names[channel];
    if (!cJSON_HasObjectItem(json, "space"))
        output->space = channel_rows[channel].space;
    if (!is_image_name(output->name))
        return REFUSE(reader, spelt(json, "name"),
                      "an output's name becomes a file name: it cannot start with a dot, hold a "
                      "slash or a control character, or be longer than %d bytes",
                      LONGEST_IMAGE_NAME);
    if (output->stack && !format_takes(FORMAT_NPY, channel))
        return REFUSE(reader, spelt(json, "stack"), "only images can be stacked, not %s",
                      channel_names[channel]);
    if (!cJSON_HasObjectItem(json, "format") &&
        !(cJSON_IsString(json) && strchr(json->valuestring, ':')))
        output->format = output->stack ? FORMAT_NPY : format_usual_for(channel);
    if (output->stack && output->format != FORMAT_NPY)
        return REFUSE(reader, spelt(json, "stack"), "only npy can be stacked, not %s",
                      format_names[output->format]);
    if (!format_takes(output->format, channel))
        return refuse_format(reader, spelt(json, "format"), output);
    if (output->format == FORMAT_JSON && strcasecmp(output->name, "result") == 0)
        return REFUSE(
            reader, spelt(json, "name"),
            "result.json is the file that describes a job's outputs; choose another name");
    if (output->range.given && output->range.value[0] == output->range.value[1])
        return REFUSE(reader, spelt(json, "range"), "the black and white points are equal");
    if (format_rows[output->format].content != CONTENT_PICTURE)
        warn_if_given(reader, json, "range", "unless the format is an 8-bit picture, such as png");
    else if (!channel_takes_range(channel))
        warn_if_given(reader, json, "range", "on this channel");
    if (output->component.value >= channel_components(channel))
        return REFUSE(reader, spelt(json, "component"), "the last component of %s is %d",
                      channel_names[channel], channel_components(channel) - 1);
    if (format_rows[output->format].content != CONTENT_PICTURE ||
        channel_rows[channel].look == LOOK_MOTION) {
        warn_if_given(reader, json, "component",
                      "on flow, or unless the format is an 8-bit picture");
        output->component.given = false;
    }
    if (!format_counts_steps(output->format, channel))
        warn_if_given(reader, json, "unit", "except on depth or distance as png16");
    if (!format_rows[output->format].lossy)
        warn_if_given(reader, json, "quality", "unless the format is jpeg or webp");
    return true;
}

bool check_outputs(struct field_reader *reader, const cJSON *json, void *target)
{
    const struct job *job = target;
    struct string_set names = {0};
    size_t place = 0;
    const cJSON *child = json->child;
    while (child && string_set_add(&names, job->outputs[place].name) == place) {
        place++;
        child = child->next;
    }
    string_set_release(&names);
    if (!child)
        return true;
    const struct job_output *output = &job->outputs[place];
    field_enter(reader, NULL, place);
    if (cJSON_HasObjectItem(child, "name"))
        return REFUSE(reader, spelt(child, "name"),
                      "duplicate name: another output is also called \"%s\"", output->name);
    return REFUSE(reader, NULL,
                  "duplicate name: two outputs are called \"%s\"; give one a name of its own, as "
                  "in {\"channel\": \"%s\", \"format\": \"%s\", \"name\": \"%s2\"}",
                  output->name, output->name, format_names[output->format], output->name);
}

/* Frames */

bool check_object_change(struct field_reader *reader, const cJSON *json, void *target)
{
    struct job_object_change *change = target;
    if (!find_object(reader, json->string, &change->place))
        return false;
    const struct job_object *fields = &change->fields;
    bool replaces = fields->model || fields->shape.given || fields->mesh;
    warn_about_source(reader, json,
                      replaces ? fields : &names_of(reader)->job->scene.objects[change->place]);
    return find_parent(reader, fields->parent);
}

bool check_frame(struct field_reader *reader, const cJSON *json, void *target)
{
    struct job_frame *frame = target;
    struct job_names *names = names_of(reader);
    names->frames_read++;
    for (size_t i = 0; i < frame->change_count; i++)
        if (frame->changes[i].fields.id.given)
            names->frame_giving_id[frame->changes[i].place] = names->frames_read;
    for (size_t i = 0; i < frame->change_count; i++)
        if (!check_ids(reader, &frame->changes[i].fields, frame->changes[i].place))
            return false;
    return job_check_frame_parents(&names->parents, names->job, frame, reader->err) &&
           check_scene(reader, json, &frame->scene);
}

bool check_frame_list(struct field_reader *reader, const cJSON *json, void *target)
{
    (void)reader, (void)json;
    ((struct job *)target)->frames.sequence = SEQUENCE_LIST;
    return true;
}

bool check_sequence(struct field_reader *reader, const cJSON *json, void *target)
{
    struct job_frames *frames = target;
    frames->sequence = frames->turntable ? SEQUENCE_TURNTABLE
                       : frames->spin    ? SEQUENCE_SPIN
                                         : SEQUENCE_ANIMATE;
    frames->count = (size_t)frames->turntable + (size_t)frames->spin;
    if (!frames->spin)
        warn_if_given(reader, json, "pivot", "except in a spin");
    if (!frames->animate.end.given)
        return true;
    const cJSON *animate = cJSON_GetObjectItem(json, "animate");
    double seconds = frames->animate.end.value - frames->animate.start;
    double count = ceil(seconds * frames->animate.fps - 1e-6);
    field_enter(reader, animate->string, 0);
    if (seconds <= 0)
        return REFUSE(reader, spelt(animate, "end"), "\"end\" (%g) must be after \"start\" (%g)",
                      frames->animate.end.value, frames->animate.start);
    if (count > (double)reader->limits->frames)
        return REFUSE_LIMIT(reader, NULL, "%.15g frames are past the limit of %" PRIu64 " (frames)",
                            count, reader->limits->frames);
    field_leave(reader);
    return true;
}

/* The job */

bool check_file_hash(struct field_reader *reader, const cJSON *json, void *target)
{
    char *hash = (char *)((struct job_upload *)target)->sha256;
    if (strspn(hash, "0123456789abcdefABCDEF") != HASH_DIGITS || hash[HASH_DIGITS])
        return REFUSE(reader, NULL, "expected a SHA-256 as 64 hexadecimal digits, not \"%.80s\"",
                      json->valuestring);
    for (char *at = hash; *at; at++)
        *at = (char)tolower(*at);
    return true;
}

bool check_files(struct field_reader *reader, const cJSON *json, void *target)
{
    (void)reader;
    add_keys(&((struct job *)target)->file_names, json);
    return true;
}

static bool check_frame_bytes(struct field_reader *reader, const cJSON *json, const struct job *job)
{
    double bytes = 0;
    for (size_t i = 0; i < job->output_count; i++)
        bytes += (double)raster_pixel_bytes(channel_raster_type(job->outputs[i].channel)) *
                 (double)job_frame_pixels(job);
    return bytes <= (double)reader->limits->frame_bytes ||
           REFUSE_LIMIT(reader, spelt(json, "outputs"),
                        "a frame's outputs take %.0f bytes, past the limit of %" PRIu64
                        " (frame_bytes); ask for fewer or smaller ones",
                        bytes, reader->limits->frame_bytes);
}

static bool check_format_sides(struct field_reader *reader, const cJSON *json,
                               const struct job *job)
{
    for (size_t i = 0; i < job_image_count(job); i++) {
        const struct format_row *format = &format_rows[job->outputs[i % job->output_count].format];
        struct job_view view = job_view(job, i / job->output_count);
        if (format->most_side &&
            (view.width > format->most_side || view.height > format->most_side))
            return REFUSE(reader, spelt(json, "outputs"),
                          "%s holds at most %d pixels a side; use png", format->name,
                          format->most_side);
    }
    return true;
}

bool check_job(struct field_reader *reader, const cJSON *json, void *target)
{
    struct job *job = target;
    if (!job->outputs) {
        static const struct job_output color = {.name = "color", .channel = CHANNEL_COLOR};
        job->outputs = &color;
        job->output_count = 1;
    }
    if (!job->camera_count) {
        job->width = job_view(job, 0).width;
        job->height = job_view(job, 0).height;
    }
    job_warn_about_unused(job);
    job->has_transparent_frame = job_find_transparent_frame(job);
    return check_image_names(reader, json, job) && check_format_sides(reader, json, job) &&
           check_frame_bytes(reader, json, job) &&
           (!job->frames.count || job_check_only_frame(job, job->frames.count, reader->err)) &&
           job_check_stack_bytes(job, job_given_frame_count(job, job->frames.count), reader->limits,
                                 reader->err);
}
