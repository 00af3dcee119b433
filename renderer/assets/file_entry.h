/* The inside of a file set: each lookup has an entry, which is settled once. */
#pragma once

#include "base/path_listing.h"
#include "base/path_packages.h"
#include "renderer/assets/file.h"

/* The answer to one lookup. `file` is first, so that a file leads back to its entry. */
struct entry {
    struct file file;
    const struct file_set *set;
    const char *location; /* an upload's hash, or the name under --assets */
    const char *upload;   /* the name in `files` that gave the hash */
    enum file_lookup lookup;
    enum error_code code; /* with `message`, unless it was found */
    const char *message;
    const char *package; /* the name in it, if it is a package.xml */
};

struct file_set {
    const struct job *job;
    const struct file_locations *locations;
    const struct limits *limits;
    int assets; /* opened for each job, since the folder itself may be replaced; or -1 */
    struct path_listing listing; /* of `assets` */
    struct string_set questions, wanted;
    struct entry **entries; /* one for each question */
    size_t capacity;
    struct arena arena;
};

/* Takes over `question`, and tells in `*is_new` whether its entry is still to be settled. */
struct entry *entry_for(struct file_set *files, char *question, const char *name, bool *is_new);

void entry_refuse(struct file_set *files, struct entry *entry, enum file_lookup lookup,
                  enum error_code code, const char *cause);

void entry_want(struct file_set *files, struct entry *entry, const char *name);

void entry_note_absent(struct file_set *files, struct entry *entry, const char *cause);

/* Settles the entry if there is a file at `location`. Otherwise returns false, with errno. */
bool entry_locate(struct file_set *files, struct entry *entry, const char *location, bool uploaded);

/* The one of `names` that is meant, or NULL. If several are, that settles the entry as absent.
 * `packages` is NULL for a name from the job itself. */
const char *entry_choose(struct file_set *files, struct entry *entry, const char *reference,
                         const char *folder, const char *const *names, size_t count,
                         const struct package_reader *packages);

/* So that messages name the file that was really read. */
void entry_rename(struct file_set *files, struct entry *entry, const char *name);

void entry_explain_absence(struct file_set *files, struct entry *entry, const char *written,
                           int error);
