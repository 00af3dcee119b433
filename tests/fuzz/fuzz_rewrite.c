/* An input is taken as each format that is checked and rewritten before assimp reads it. */
#include "base/memory.h"
#include "renderer/assets/models/assimp/checks.h"
#include "renderer/assets/models/assimp/mtl.h"
#include "tests/fuzz/fuzz.h"

/* The rest of the importer finds a line's end without a bound. */
static void check_lines(const struct buffer *text)
{
    assert(text->size && text->data[0] == '\n' && text->data[text->size - 1] == '\n');
}

static void prepare(enum import_format format, struct bytes input)
{
    struct model_data data = {0};
    struct error err = {0};
    struct loader loader = {
        .data = &data, .arena = &data.arena, .limits = &default_limits, .err = &err};
    struct buffer content = {0};
    buffer_append(&content, input.data, input.size);
    struct vec3 origin = {0};
    if (!import_prepare(&loader, format, &content, &origin))
        assert(err.message[0]);
    else if (format == IMPORT_OBJ)
        check_lines(&content);
    assert(isfinite(origin.x) && isfinite(origin.y) && isfinite(origin.z));
    buffer_release(&content);
    arena_release(&loader.scratch);
    string_set_release(&data.model.warnings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum import_format formats[] = {IMPORT_OBJ, IMPORT_STL, IMPORT_FBX,
                                                 IMPORT_COLLADA};
    for (size_t i = 0; size && i < COUNT_OF(formats); i++)
        prepare(formats[i], (struct bytes){data, size});
    struct buffer library = {0};
    buffer_append(&library, data, size);
    import_prepare_mtl(&library, "folder/library.mtl");
    check_lines(&library);
    buffer_release(&library);
    return 0;
}
