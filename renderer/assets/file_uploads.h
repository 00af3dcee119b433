/* Lookups among the uploads that a job's `files` names or offers. */
#pragma once

#include "renderer/assets/file_entry.h"

/* What the job's `files` says of a name, or NULL. */
const struct job_upload *listed_as(const struct file_set *files, const char *name);

/* Settles the entry unless the client has said that it has no file of this name. */
bool locate_upload(struct file_set *files, struct entry *entry, const char *name);

/* Settles the entry unless nothing that the client offers for its name fits. */
bool locate_offered(struct file_set *files, struct entry *entry, const char *reference,
                    const char *folder, bool of_model);

void look_up_uploaded_reference(struct file_set *files, struct entry *entry,
                                const struct entry *model, const char *reference);
