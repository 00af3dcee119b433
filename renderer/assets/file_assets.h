/* Lookups among the server's own files, under --assets. */
#pragma once

#include "renderer/assets/file_entry.h"

void keep_or_release_listing(struct path_listing *listing);

/* Returns 0 if that settled the entry, or else why not, as an errno. */
int locate_asset(struct file_set *files, struct entry *entry);

void look_up_asset_reference(struct file_set *files, struct entry *entry, const struct entry *model,
                             const char *reference);
