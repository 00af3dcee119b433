/* Loading assimp, and the only files that it can open. */
#include "renderer/assets/models/assimp/import.h"

#include "base/memory.h"
#include "config.h"
#include "renderer/assets/file_types.h"
#include "renderer/assets/models/assimp/checks.h"
#include "renderer/assets/models/assimp/mtl.h"
#include "renderer/assets/models/assimp/scene.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define ASSIMP_FUNCTIONS(X)         \
    X(aiImportFileExWithProperties) \
    X(aiReleaseImport)              \
    X(aiGetErrorString)             \
    X(aiCreatePropertyStore)        \
    X(aiReleasePropertyStore)       \
    X(aiSetImportPropertyInteger)

static struct {
#define X(name) __typeof__(name) *(name);
    ASSIMP_FUNCTIONS(X)
#undef X
} assimp;

/* Guards the table above, and assimp's one error string. */
static pthread_mutex_t assimp_lock = PTHREAD_MUTEX_INITIALIZER;

/* What assimp is told that the model is called: the suffix picks the importer. */
#define STEM "$model"
static const struct {
    const char *file, *name;
} formats[] = {
    [IMPORT_OBJ] = {STEM ".obj", "OBJ"},
    [IMPORT_STL] = {STEM ".stl", "STL"},
    [IMPORT_FBX] = {STEM ".fbx", "FBX"},
    [IMPORT_COLLADA] = {STEM ".dae", "Collada"},
};

struct source {
    struct aiFileIO io; /* first */
    struct loader *loader;
    enum import_format format;
    struct bytes model;
    struct vec3 origin;
    struct string_set library_names; /* an OBJ file's material libraries */
    struct buffer *libraries;        /* no data if there is no such file */
    bool wanted;
};

struct open_file {
    struct aiFile file; /* first */
    struct bytes content;
    size_t position;
};

static bool load_assimp(struct loader *loader)
{
    static void *library;
    if (!library)
        library = dlopen(ASSIMP_SONAME, RTLD_LAZY | RTLD_LOCAL);
    bool complete = library;
#define X(name) complete = complete && (*(void **)&assimp.name = dlsym(library, #name));
    ASSIMP_FUNCTIONS(X)
#undef X
    return complete ||
           LOADER_FAIL(loader, ERROR_UNSUPPORTED, "", "this format needs assimp: %s", dlerror());
}

static bool read_library(struct source *source, const char *name, struct buffer *content)
{
    struct loader *loader = source->loader;
    const struct file *file;
    struct error err;
    enum file_lookup lookup = loader_find(loader, name, &file, &err);
    source->wanted |= lookup == FILE_WANTED;
    if (lookup == FILE_ABSENT)
        LOADER_WARN(loader, "its materials were left out: %s", err.message);
    if (lookup == FILE_FOUND && !loader_charge_scratch(loader, name, (double)file->size))
        return false;
    if (lookup == FILE_FAILED || (lookup == FILE_FOUND && !file_read(file, content, &err)))
        loader_set_error(loader, err.code, "", "%s", err.message);
    if (lookup != FILE_FOUND || loader->failed)
        return false;
    const char *description = file_describe_content(buffer_view(content));
    if (description) {
        LOADER_WARN(loader, "its materials were left out: %s is %s", name, description);
        buffer_release(content);
    } else {
        import_prepare_mtl(content, name);
    }
    return !description;
}

/* Adds what follows each `keyword`, such as "\nusemtl ", in text whose lines are tidy. */
static void collect_names(struct bytes text, const char *keyword, struct string_set *names)
{
    const uint8_t *at = text.data;
    while (at && (at = memmem(at, text.data + text.size - at, keyword, strlen(keyword)))) {
        const char *start = (const char *)at + strlen(keyword);
        at = rawmemchr(start, '\n');
        char *name = memory_printf("%.*s", (int)((const char *)at - start), start);
        string_set_add(names, name);
        free(name);
    }
}

static void want_maps(struct source *source, const struct string_set *used)
{
    struct string_set maps = {0};
    for (size_t i = 0; i < source->library_names.count; i++)
        import_list_maps(buffer_view(&source->libraries[i]), used, &maps);
    for (size_t i = 0; i < maps.count; i++)
        source->wanted |= loader_want(source->loader, maps.items[i]);
    string_set_release(&maps);
}

/* Before the import, so that a large file is not parsed twice for want of a small one. */
static void find_libraries(struct source *source)
{
    const struct string_set *names = &source->library_names;
    collect_names(source->model, "\nmtllib ", &source->library_names);
    source->libraries = ARENA_NEW(&source->loader->scratch, struct buffer, names->count);
    struct string_set defined = {0}, used = {0};
    bool complete = true;
    for (size_t i = 0; i < names->count && !source->loader->failed; i++) {
        complete &= read_library(source, names->items[i], &source->libraries[i]);
        collect_names(buffer_view(&source->libraries[i]), "\nnewmtl ", &defined);
    }
    if (complete)
        collect_names(source->model, "\nusemtl ", &used);
    for (size_t i = 0; i < used.count; i++)
        if (!string_set_find(&defined, used.items[i], NULL))
            LOADER_WARN(source->loader, "no MTL file defines the material \"%s\"", used.items[i]);
    want_maps(source, &used);
    string_set_release(&defined);
    string_set_release(&used);
}

static size_t read_file(struct aiFile *file, char *target, size_t size, size_t count)
{
    struct open_file *open = (struct open_file *)file;
    size_t available = size ? (open->content.size - open->position) / size : 0;
    count = count < available ? count : available;
    if (count)
        memcpy(target, open->content.data + open->position, count * size);
    open->position += count * size;
    return count;
}

static size_t tell_file(struct aiFile *file)
{
    return ((struct open_file *)file)->position;
}

static size_t measure_file(struct aiFile *file)
{
    return ((struct open_file *)file)->content.size;
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    struct open_file *open = (struct open_file *)file;
    size_t position = offset + (origin == aiOrigin_CUR   ? open->position
                                : origin == aiOrigin_END ? open->content.size
                                                         : 0);
    if (position > open->content.size)
        return aiReturn_FAILURE;
    open->position = position;
    return aiReturn_SUCCESS;
}

/* assimp also tries names of its own making, which find nothing. */
static struct aiFile *open_file(struct aiFileIO *io, const char *name, const char *mode)
{
    struct source *source = (struct source *)io;
    struct bytes content = {0};
    size_t place;
    if (strcmp(name, formats[source->format].file) == 0)
        content = source->model;
    else if (string_set_find(&source->library_names, name, &place))
        content = buffer_view(&source->libraries[place]);
    if (!content.data || mode[0] != 'r')
        return NULL;
    struct open_file *open = memory_zeroed(1, sizeof *open);
    open->file = (struct aiFile){.ReadProc = read_file,
                                 .TellProc = tell_file,
                                 .FileSizeProc = measure_file,
                                 .SeekProc = seek_file};
    open->content = content;
    return &open->file;
}

static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io;
    free(file);
}

static const struct aiScene *run_assimp(struct source *source)
{
    struct aiPropertyStore *properties = assimp.aiCreatePropertyStore();
    assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, 1);
    const struct aiScene *scene = assimp.aiImportFileExWithProperties(
        formats[source->format].file, aiProcess_Triangulate, &source->io, properties);
    assimp.aiReleasePropertyStore(properties);
    if (!scene)
        loader_set_error(source->loader, ERROR_BAD_ASSET, "", "is not a valid %s file: %s",
                         formats[source->format].name, assimp.aiGetErrorString());
    return scene;
}

static bool convert(struct source *source, const struct aiScene *scene)
{
    struct import import = {.loader = source->loader,
                            .format = source->format,
                            .scene = scene,
                            .origin = source->origin};
    bool ok = import_convert(&import);
    if (ok && import.wants_images)
        ok = loader_fail_missing(source->loader);
    string_set_release(&import.image_names);
    string_set_release(&import.node_names);
    free(import.images);
    return ok;
}

static bool import_source(struct source *source)
{
    if (source->format == IMPORT_OBJ)
        find_libraries(source);
    if (source->loader->failed)
        return false;
    if (source->wanted)
        return loader_fail_missing(source->loader);
    pthread_mutex_lock(&assimp_lock);
    const struct aiScene *scene = load_assimp(source->loader) ? run_assimp(source) : NULL;
    void (*release)(const struct aiScene *) = assimp.aiReleaseImport;
    pthread_mutex_unlock(&assimp_lock);
    if (!scene)
        return false;
    bool ok = convert(source, scene);
    release(scene);
    return ok;
}

bool import_read(struct loader *loader, enum import_format format, struct buffer *content)
{
    struct vec3 origin = {0};
    if (!import_prepare(loader, format, content, &origin))
        return false;
    struct source source = {
        .io = {.OpenProc = open_file, .CloseProc = close_file},
        .loader = loader,
        .format = format,
        .model = buffer_view(content),
        .origin = origin,
    };
    bool ok = import_source(&source);
    for (size_t i = 0; i < source.library_names.count; i++)
        buffer_release(&source.libraries[i]);
    string_set_release(&source.library_names);
    return ok;
}
