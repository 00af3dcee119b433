#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unistr.h>

struct limits fuzz_limits(void)
{
    struct limits limits = default_limits;
    limits.parsed_job_bytes = limits.geometry_bytes = 4 * MIB;
    limits.vertices = 100000;
    limits.draws = 1000;
    return limits;
}

struct bytes fuzz_split(struct bytes input, struct bytes *binary)
{
    size_t length = strnlen((const char *)input.data, input.size);
    size_t rest = length < input.size ? length + 1 : length;
    *binary = (struct bytes){input.data + rest, input.size - rest};
    return (struct bytes){input.data, length};
}

static int open_upload(void *context, const char *sha256)
{
    const struct bytes *content = (struct bytes *)context + (strcmp(sha256, FIRST_UPLOAD) != 0);
    int descriptor = memfd_create("upload", 0);
    ssize_t written = write(descriptor, content->data, content->size);
    assert(written == (ssize_t)content->size);
    return descriptor;
}

const struct file_locations *fuzz_uploads(struct bytes first, struct bytes second)
{
    static struct bytes contents[2];
    static const struct file_locations locations = {.open_upload = open_upload,
                                                    .context = contents};
    contents[0] = first;
    contents[1] = second;
    return &locations;
}

static bool is_utf8(const char *text)
{
    return !u8_check((const uint8_t *)text, strlen(text));
}

void check_error(const struct error *err)
{
    assert(err->code < ERROR_CODE_COUNT && err->message[0]);
    assert(is_utf8(err->message) && is_utf8(err->path));
}

void check_mesh(const struct mesh *mesh)
{
    static const size_t corners[] = {
        [TOPOLOGY_TRIANGLES] = 3, [TOPOLOGY_LINES] = 2, [TOPOLOGY_POINTS] = 1};
    assert(mesh->vertex_count && mesh->attributes[ATTRIBUTE_POSITION]);
    assert(mesh->index_count && mesh->index_count % corners[mesh->topology] == 0);
    for (size_t i = 0; i < mesh->index_count; i++)
        assert(mesh->indices[i] < mesh->vertex_count);
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        const float *values = mesh->attributes[attribute];
        size_t count = values ? mesh->vertex_count * attribute_components(attribute) : 0;
        for (size_t i = 0; i < count; i++)
            assert(isfinite(values[i]));
    }
}
