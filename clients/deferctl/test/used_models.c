#include "clients/deferctl/test/used_models.h"

#include "base/memory.h"
#include "base/paths.h"
#include "clients/deferctl/session/disk.h"

#include <stdlib.h>
#include <string.h>

static bool add_if_there(struct used_models *used, const char *below, const char *name)
{
    char *path = name[0] == '/' ? memory_printf("%s", name)
                                : memory_printf("%s%s/%s", used->folder, below, name);
    char *real = realpath(path, NULL);
    bool found = real;
    if (found)
        string_set_add(&used->real_paths, real);
    free(real);
    free(path);
    return found;
}

void used_models_add_job(struct used_models *used, const cJSON *job)
{
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, job) {
        if (cJSON_IsString(member) && member->string && strcasecmp(member->string, "model") == 0)
            add_if_there(used, "", member->valuestring);
        used_models_add_job(used, member);
    }
}

/* A package's folder is the robot's own or one above it, or lies in one of those. */
static void add_mesh(struct used_models *used, const char *robot, char *reference)
{
    path_trim(reference);
    path_decode_percent(reference);
    const char *scheme = strstr(reference, "://"), *name = scheme ? scheme + 3 : reference;
    const char *in_package = scheme && strchr(name, '/') ? strchr(name, '/') + 1 : name;
    char *below = path_folder(robot);
    while (!add_if_there(used, below, name) && !add_if_there(used, below, in_package) && below[0])
        *(strrchr(below, '/') ? strrchr(below, '/') : below) = '\0';
    free(below);
}

void used_models_add_meshes_of(struct used_models *used, const char *model)
{
    if (strcasecmp(name_extension(model), ".urdf") != 0)
        return;
    char *path = memory_printf("%s%s", used->folder, model);
    struct buffer text = {0};
    disk_read(path, default_limits.job_bytes, &text, &(struct error){0});
    buffer_append(&text, "", 1);
    for (char *at = (char *)text.data; (at = strstr(at, "filename"));) {
        at += strlen("filename");
        at += strspn(at, " \t\r\n=");
        char *end = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        if (!end)
            continue;
        *end = '\0';
        add_mesh(used, model, at + 1);
        at = end + 1;
    }
    buffer_release(&text);
    free(path);
}

bool used_models_include(const struct used_models *used, const char *path)
{
    char *real = realpath(path, NULL);
    bool found = real && string_set_find(&used->real_paths, real, NULL);
    free(real);
    return found;
}

void used_models_release(struct used_models *used)
{
    string_set_release(&used->real_paths);
}
