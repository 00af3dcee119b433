#include "clients/deferctl/test/suite.h"

#include "base/memory.h"
#include "base/path_match.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/terminal.h"
#include "clients/deferctl/test/recording.h"
#include "clients/deferctl/test/used_models.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BASELINES "baselines"

enum { MOST_LISTED = 8 };

/* How well a word of the command line fits a job. Only those that it fits best are chosen. */
enum fit { FIT_NONE, FIT_RESPELT, FIT_PATTERN, FIT_LOOSELY, FIT_EXACTLY };

struct candidate {
    struct suite_job job;
    const char *file; /* its path in the folder */
    bool is_data;     /* JSON without a scene */
    bool is_used;     /* a model of a job or a robot */
    bool has_baseline, is_named, is_chosen;
    bool is_read; /* so that `cameras` is known */
    struct string_set cameras;
};

struct search {
    char *folder; /* with one slash at its end */
    struct string_set job_files, model_files, baseline_names;
    struct candidate *candidates;
    size_t count;
    struct string_set names; /* of the candidates, in their order */
};

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool has_own_baselines(const char *folder)
{
    char *path = memory_printf("%s/" BASELINES, folder);
    bool found = access(path, F_OK) == 0;
    free(path);
    return found;
}

static void note_file(struct search *search, const char *file)
{
    if (strncmp(file, BASELINES "/", sizeof BASELINES) == 0) {
        const char *name = file + sizeof BASELINES, *base = name_base(file);
        if (base > name && strcmp(base, MANIFEST_NAME) == 0) {
            char *folder = memory_printf("%.*s", (int)(base - name - 1), name);
            string_set_add(&search->baseline_names, folder);
            free(folder);
        }
    } else if (name_is_model(file)) {
        string_set_add(&search->model_files, file);
    } else if (!strchr(file, '/') && strcasecmp(name_extension(file), ".json") == 0) {
        string_set_add(&search->job_files, file);
    }
}

static bool list_files(struct search *search, struct error *err)
{
    FTS *walk = fts_open((char *const[]){search->folder, NULL}, FTS_LOGICAL, compare_entries);
    if (!walk)
        memory_exhausted();
    bool ok = true;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        const char *file = entry->fts_path + strlen(search->folder);
        errno = entry->fts_errno;
        if (entry->fts_level == 0) {
            ok = ok && (kind == FTS_D || kind == FTS_DP || FAIL_ERRNO(err, search->folder));
        } else if (entry->fts_name[0] == '.' || (kind == FTS_D && strcmp(file, BASELINES) != 0 &&
                                                 has_own_baselines(entry->fts_path))) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (kind == FTS_DNR || kind == FTS_ERR) {
            say(stderr, "deferctl: warning: %s: %s", entry->fts_path, strerror(entry->fts_errno));
        } else if (kind == FTS_F || kind == FTS_SLNONE || kind == FTS_NS) {
            note_file(search, file);
        }
    }
    fts_close(walk);
    return ok;
}

/* What is wrong with a job is said when it runs. */
static void read_job(struct candidate *candidate, struct used_models *used)
{
    struct buffer text = {0};
    struct error ignored = {0};
    cJSON *job = disk_read(candidate->job.path, default_limits.job_bytes, &text, &ignored)
                     ? json_parse(buffer_view(&text), (unsigned)default_limits.job_nesting,
                                  ERROR_LOCAL, &ignored)
                     : NULL;
    candidate->is_read = job;
    candidate->is_data = job && !cJSON_IsObject(cJSON_GetObjectItem(job, "scene"));
    const cJSON *camera = NULL;
    cJSON_ArrayForEach (camera, cJSON_GetObjectItem(job, "cameras"))
        if (camera->string)
            string_set_add(&candidate->cameras, camera->string);
    used_models_add_job(used, job);
    cJSON_Delete(job);
    buffer_release(&text);
}

static bool add_candidate(struct search *search, const char *file, bool is_model,
                          const struct used_models *used, struct error *err)
{
    char *name = is_model ? memory_printf("%s", file) : name_stem(file);
    char *path = memory_printf("%s%s", search->folder, file);
    bool is_used = is_model && used_models_include(used, path);
    size_t first = string_set_add(&search->names, name);
    if (first == search->count) {
        search->candidates[search->count++] = (struct candidate){
            {name, path, is_model}, file, .is_used = is_used, .is_read = is_model};
        return true;
    }
    bool ok = is_used || FAIL(err, ERROR_LOCAL, "%s and %s would share one baseline; rename one",
                              path, search->candidates[first].file);
    free(name);
    free(path);
    return ok;
}

static bool list_candidates(struct search *search, struct error *err)
{
    const struct string_set *jobs = &search->job_files, *models = &search->model_files;
    search->candidates = memory_zeroed(jobs->count + models->count, sizeof *search->candidates);
    struct used_models used = {.folder = search->folder};
    bool ok = true;
    for (size_t i = 0; ok && i < jobs->count; i++)
        if ((ok = add_candidate(search, jobs->items[i], false, &used, err)))
            read_job(&search->candidates[i], &used);
    for (size_t i = 0; i < models->count; i++)
        used_models_add_meshes_of(&used, models->items[i]);
    for (size_t i = 0; ok && i < models->count; i++)
        ok = add_candidate(search, models->items[i], true, &used, err);
    used_models_release(&used);
    return ok;
}

/* Tells its job that it has this baseline. False if there is none for it. */
static bool claim_baseline(struct search *search, const char *name)
{
    size_t place = 0;
    const char *view = "";
    if (!string_set_find(&search->names, name, &place)) {
        view = name_base(name);
        char *job = memory_printf("%.*s", view > name ? (int)(view - name - 1) : 0, name);
        bool found = string_set_find(&search->names, job, &place);
        free(job);
        if (!found)
            return false;
    }
    struct candidate *owner = &search->candidates[place];
    owner->has_baseline = true;
    return !owner->is_read ||
           (view[0] ? string_set_find(&owner->cameras, view, NULL) : !owner->cameras.count);
}

/* As in another letter case, or with accents as another system types them. */
static bool is_respelt(const char *word, const char *name)
{
    long common = path_common_tail(word, name);
    return common == path_common_tail(word, word) && common == path_common_tail(name, name);
}

static enum fit fit_of(const char *word, const char *name, const char *file)
{
    size_t length = strlen(word);
    if (strcmp(word, name) == 0 || strcmp(word, file) == 0)
        return FIT_EXACTLY;
    if (length && strncmp(word, file, length) == 0 &&
        (file + length == name_extension(file) || file[length] == '/' || word[length - 1] == '/'))
        return FIT_LOOSELY;
    char *stem = memory_printf("%.*s", (int)(strlen(file) - strlen(name_extension(file))), file);
    bool matches = fnmatch(word, stem, 0) == 0 || fnmatch(word, file, 0) == 0;
    bool respelt = is_respelt(word, stem) || is_respelt(word, file);
    free(stem);
    return matches ? FIT_PATTERN : respelt ? FIT_RESPELT : FIT_NONE;
}

/* A shell completes and expands paths, which start with some spelling of the folder's. */
static const char *without_folder(const struct search *search, const char *word)
{
    char *folder = realpath(search->folder, NULL);
    const char *rest = word;
    for (const char *slash = word; folder && (slash = strchr(slash, '/'));) {
        char *start = memory_printf("%.*s", (int)(++slash - word), word);
        char *real = realpath(start, NULL);
        if (real && strcmp(real, folder) == 0)
            rest = slash;
        free(real);
        free(start);
    }
    free(folder);
    return strncmp(rest, "./", 2) == 0 ? rest + 2 : rest;
}

static bool is_job(const struct search *search, const struct candidate *candidate)
{
    return candidate->has_baseline || candidate->is_named ||
           !(candidate->is_used || (candidate->is_data && search->model_files.count));
}

static bool refuse_word(const struct search *search, const char *word, struct error *err)
{
    struct buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < search->count; i++)
        if (is_job(search, &search->candidates[i]) && count++ < MOST_LISTED)
            buffer_printf(&list, "%s%s", count > 1 ? ", " : "", search->candidates[i].job.name);
    buffer_printf(&list, "%s", !count ? "none" : count > MOST_LISTED ? " and more" : "");
    error_set(err, ERROR_LOCAL, "no job matches \"%s\"; %s has %.*s", word, search->folder,
              (int)list.size, (const char *)list.data);
    buffer_release(&list);
    return false;
}

static bool choose(struct search *search, const char *word, struct error *err)
{
    const char *within = without_folder(search, word);
    for (enum fit fit = FIT_EXACTLY; fit > FIT_NONE; fit--) {
        bool any = false;
        for (struct candidate *candidate = search->candidates;
             candidate < search->candidates + search->count; candidate++) {
            if ((fit != FIT_EXACTLY && !is_job(search, candidate)) ||
                fit_of(within, candidate->job.name, candidate->file) != fit)
                continue;
            any = candidate->is_chosen = true;
            candidate->is_named |= fit == FIT_EXACTLY;
        }
        if (any)
            return true;
    }
    return refuse_word(search, word, err);
}

static void find_stale(struct suite *suite, struct search *search, const struct options *options)
{
    for (size_t i = 0; i < search->baseline_names.count; i++) {
        const char *name = search->baseline_names.items[i];
        bool is_chosen = options->operand_count == 1;
        for (size_t k = 1; k < options->operand_count; k++)
            is_chosen |= fit_of(without_folder(search, options->operands[k]), name, name) != 0;
        if (!claim_baseline(search, name) && is_chosen)
            string_set_add(&suite->stale, name);
    }
}

static bool take_jobs(struct suite *suite, struct search *search, const struct options *options,
                      struct error *err)
{
    for (size_t i = 1; i < options->operand_count; i++)
        if (!choose(search, options->operands[i], err))
            return false;
    for (size_t i = 0; i < search->count; i++) {
        struct candidate *candidate = &search->candidates[i];
        if (options->junit && disk_same_file(options->junit, candidate->job.path))
            return FAIL(err, ERROR_LOCAL,
                        "%s: this is one of the jobs; choose another with --junit", options->junit);
        if (options->operand_count > 1 && !candidate->is_chosen)
            continue;
        if (is_job(search, candidate)) {
            suite->jobs = memory_reserve(suite->jobs, &suite->capacity, suite->count + 1,
                                         sizeof *suite->jobs);
            suite->jobs[suite->count++] = candidate->job;
            candidate->job = (struct suite_job){0};
        } else if (candidate->is_data) {
            say(stderr, "deferctl: warning: %s has no scene, so it is not taken for a job",
                candidate->job.path);
        }
    }
    return suite->count ||
           FAIL(err, ERROR_LOCAL, "%s: there is no job (*.json) and no model in this folder",
                options->operands[0]);
}

bool suite_find(struct suite *suite, const struct options *options, struct error *err)
{
    const char *folder = options->operands[0];
    if (access(folder, F_OK) != 0)
        return FAIL_ERRNO(err, folder);
    if (!disk_is_folder(folder))
        return FAIL(err, ERROR_LOCAL,
                    "%s: not a folder; for one job or model, give its suite's folder and then its "
                    "name",
                    folder);
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    struct search search = {.folder = memory_printf("%.*s/", (int)length, folder)};
    suite->baselines = memory_printf("%s" BASELINES, search.folder);
    bool ok = list_files(&search, err) && list_candidates(&search, err);
    if (ok)
        find_stale(suite, &search, options);
    ok = ok && take_jobs(suite, &search, options, err);
    for (size_t i = 0; i < search.count; i++) {
        free(search.candidates[i].job.name);
        free(search.candidates[i].job.path);
        string_set_release(&search.candidates[i].cameras);
    }
    free(search.candidates);
    string_set_release(&search.names);
    string_set_release(&search.job_files);
    string_set_release(&search.model_files);
    string_set_release(&search.baseline_names);
    free(search.folder);
    return ok;
}

void suite_release(struct suite *suite)
{
    for (size_t i = 0; i < suite->count; i++) {
        free(suite->jobs[i].name);
        free(suite->jobs[i].path);
    }
    free(suite->jobs);
    free(suite->baselines);
    string_set_release(&suite->stale);
    *suite = (struct suite){0};
}
