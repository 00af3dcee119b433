#include "renderer/assets/models/assimp/obj_normals.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_GROUPS_AT_A_VERTEX = 32 }; /* that are searched; 3ds Max has no more */

struct shared_normal {
    uint32_t group, next; /* the vertex's next, plus 1 */
    float sum[3];         /* of the faces' normals, weighted by their angles there */
    float aligned[3];     /* the same, with those that look away from the rest turned round */
    uint32_t number;      /* of its "vn" line */
};

struct smoothing {
    struct obj_normals *normals;
    struct vec3 *positions;
    uint32_t *firsts; /* each vertex's first shared normal, plus 1 */
    size_t vertex_count, vertices_so_far;
    uint32_t group;
    struct buffer face; /* size_t: the vertices of the one at hand */
};

static const char *next_line(const char *line)
{
    return (const char *)rawmemchr(line, '\n') + 1;
}

static bool has_keyword(const char *line, char letter)
{
    return line[0] == letter && line[1] == ' ';
}

static uint32_t read_group(const char *line)
{
    return strncasecmp(line, "s on", 4) == 0 ? 1 : (uint32_t)strtoul(line + 2, NULL, 10);
}

/* The length of the corner "v", "v/vt" or "v/vt/vn" up to its second slash. */
static size_t length_before_normal(const char *corner)
{
    size_t length = strcspn(corner, "/ \t\n");
    return corner[length] == '/' ? length + 1 + strcspn(corner + length + 1, "/ \t\n") : length;
}

/* NULL after the last. Takes the keyword for a corner. */
static const char *next_corner(const char *corner)
{
    corner += strcspn(corner, " \t\n");
    corner += strspn(corner, " \t");
    return *corner && *corner != '\n' ? corner : NULL;
}

static bool names_normals(const char *line)
{
    const char *corner = next_corner(line);
    if (!corner)
        return false;
    corner += length_before_normal(corner);
    return corner[0] == '/' && corner[1] > ' ';
}

struct survey {
    size_t vertices, own_normals;
    bool needed;
};

/* Beside faces that have normals, those without would be smoothed by the repair of theirs. */
static struct survey survey_file(const char *text)
{
    struct survey survey = {0};
    bool smooth = false, any_with = false, any_without = false;
    for (const char *line = text; *line; line = next_line(line)) {
        survey.vertices += has_keyword(line, 'v');
        survey.own_normals += strncmp(line, "vn ", 3) == 0;
        if (has_keyword(line, 's'))
            smooth = read_group(line);
        if (!has_keyword(line, 'f'))
            continue;
        bool with = names_normals(line);
        any_with |= with;
        any_without |= !with;
        survey.needed |= smooth && !with;
    }
    survey.needed |= any_with && any_without;
    return survey;
}

static void read_positions(const char *text, struct vec3 *next)
{
    for (const char *line = text; *line; line = next_line(line)) {
        if (!has_keyword(line, 'v'))
            continue;
        double values[3];
        const char *word = line;
        for (int i = 0; i < 3; i++) {
            word = word ? next_corner(word) : NULL;
            values[i] = word ? strtod(word, NULL) : 0;
        }
        *next++ = VEC3_OF(values);
    }
}

static uint32_t add_normal(struct obj_normals *normals, uint32_t group, uint32_t next)
{
    normals->items = memory_reserve(normals->items, &normals->capacity, normals->count + 1,
                                    sizeof *normals->items);
    normals->items[normals->count] = (struct shared_normal){.group = group, .next = next};
    return normals->count++;
}

static uint32_t normal_at(struct smoothing *smoothing, size_t vertex)
{
    const struct shared_normal *items = smoothing->normals->items;
    uint32_t *first = &smoothing->firsts[vertex];
    for (uint32_t at = *first, tried = 0; at && tried < MOST_GROUPS_AT_A_VERTEX; tried++) {
        if (items[at - 1].group == smoothing->group)
            return at - 1;
        at = items[at - 1].next;
    }
    *first = add_normal(smoothing->normals, smoothing->group, *first) + 1;
    return *first - 1;
}

static void add_corner(struct obj_normals *normals, uint32_t place, struct vec3 share)
{
    struct shared_normal *shared = &normals->items[place];
    bool away = vec3_dot(share, VEC3_OF(shared->aligned)) < 0;
    vec3_store(vec3_add(VEC3_OF(shared->sum), share), shared->sum);
    vec3_store(vec3_add(VEC3_OF(shared->aligned), vec3_scale(share, away ? -1 : 1)),
               shared->aligned);
    uint32_t corner = 2 * place + away;
    buffer_append(&normals->corners, &corner, sizeof corner);
}

/* An index that is out of range is assimp's to refuse. */
static size_t read_face(struct smoothing *smoothing, const char *line)
{
    smoothing->face.size = 0;
    for (const char *corner = line; (corner = next_corner(corner));) {
        long index = strtol(corner, NULL, 10);
        size_t vertex = index < 0 ? smoothing->vertices_so_far + (size_t)index : (size_t)index - 1;
        vertex = vertex < smoothing->vertex_count ? vertex : 0;
        buffer_append(&smoothing->face, &vertex, sizeof vertex);
    }
    return smoothing->face.size / sizeof(size_t);
}

static void add_face(struct smoothing *smoothing, const char *line)
{
    size_t count = read_face(smoothing, line);
    const size_t *vertices = (const size_t *)smoothing->face.data;
    const struct vec3 *at = smoothing->positions;
    struct vec3 normal = {0};
    for (size_t i = 2; i < count; i++)
        normal = vec3_add(normal, vec3_cross(vec3_sub(at[vertices[i - 1]], at[vertices[0]]),
                                             vec3_sub(at[vertices[i]], at[vertices[0]])));
    normal = vec3_normalize(normal);
    uint32_t own = smoothing->group ? 0 : add_normal(smoothing->normals, 0, 0);
    for (size_t i = 0; i < count; i++) {
        struct vec3 before = vec3_sub(at[vertices[(i + count - 1) % count]], at[vertices[i]]);
        struct vec3 after = vec3_sub(at[vertices[(i + 1) % count]], at[vertices[i]]);
        double angle = atan2(vec3_length(vec3_cross(before, after)), vec3_dot(before, after));
        add_corner(smoothing->normals, smoothing->group ? normal_at(smoothing, vertices[i]) : own,
                   vec3_scale(normal, smoothing->group ? angle : 1));
    }
}

/* As twin faces do, and neighbours that are wound against each other. Each way then gets its own
 * normal. */
static bool cancels_out(const struct shared_normal *shared)
{
    return vec3_length(VEC3_OF(shared->sum)) < 0.25 * vec3_length(VEC3_OF(shared->aligned));
}

bool obj_normals_make(struct obj_normals *normals, const char *text, struct loader *loader)
{
    struct survey survey = survey_file(text);
    if (!survey.needed || !survey.vertices)
        return true;
    if (!loader_charge_scratch(loader, "", (double)(survey.vertices * sizeof(struct vec3))))
        return false;
    struct smoothing smoothing = {
        .normals = normals,
        .positions = memory_zeroed(survey.vertices, sizeof(struct vec3)),
        .firsts = memory_zeroed(survey.vertices, sizeof(uint32_t)),
        .vertex_count = survey.vertices,
    };
    read_positions(text, smoothing.positions);
    for (const char *line = text; *line; line = next_line(line)) {
        smoothing.vertices_so_far += has_keyword(line, 'v');
        if (has_keyword(line, 's'))
            smoothing.group = read_group(line);
        else if (has_keyword(line, 'f') && !names_normals(line))
            add_face(&smoothing, line);
    }
    for (size_t i = 0, number = survey.own_normals + 1; i < normals->count; i++) {
        normals->items[i].number = number;
        number += 1 + cancels_out(&normals->items[i]);
    }
    buffer_release(&smoothing.face);
    free(smoothing.firsts);
    free(smoothing.positions);
    return true;
}

void obj_normals_release(struct obj_normals *normals)
{
    free(normals->items);
    buffer_release(&normals->corners);
}

/* printf would take as long as all the rest of loading. */
static void append_number(struct buffer *out, char before, long number)
{
    char text[24], *end = text + sizeof text, *at = end;
    for (long left = labs(number); left || at == end; left /= 10)
        *--at = (char)('0' + left % 10);
    if (number < 0)
        *--at = '-';
    *--at = before;
    buffer_append(out, at, end - at);
}

void obj_normals_write_face(struct obj_normals *normals, const char *line, struct buffer *out)
{
    if (!normals->count || names_normals(line)) {
        buffer_append(out, line, strlen(line));
        return;
    }
    buffer_append(out, "f", 1);
    for (const char *corner = line; (corner = next_corner(corner));) {
        uint32_t stored = ((const uint32_t *)normals->corners.data)[normals->corners_written++];
        const struct shared_normal *shared = &normals->items[stored / 2];
        size_t length = length_before_normal(corner);
        buffer_append(out, " ", 1);
        buffer_append(out, corner, length);
        buffer_append(out, "/", !memchr(corner, '/', length));
        append_number(out, '/', shared->number + (stored % 2 && cancels_out(shared)));
    }
}

/* Whole numbers are quicker to write and to read, and the length does not matter. */
static void write_normal(struct vec3 direction, double sign, struct buffer *out)
{
    struct vec3 scaled = vec3_scale(vec3_normalize(direction), sign * 1e5);
    if (!isfinite(vec3_length(scaled)))
        scaled = vec3(0, 0, 0);
    buffer_append(out, "vn", 2);
    append_number(out, ' ', lrint(scaled.x));
    append_number(out, ' ', lrint(scaled.y));
    append_number(out, ' ', lrint(scaled.z));
    buffer_append(out, "\n", 1);
}

void obj_normals_write(const struct obj_normals *normals, struct buffer *out)
{
    for (size_t i = 0; i < normals->count; i++) {
        const struct shared_normal *shared = &normals->items[i];
        if (cancels_out(shared)) {
            write_normal(VEC3_OF(shared->aligned), 1, out);
            write_normal(VEC3_OF(shared->aligned), -1, out);
        } else {
            write_normal(VEC3_OF(shared->sum), 1, out);
        }
    }
}
