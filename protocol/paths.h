/* File names as models write them, and opening them without leaving a folder. The daemon uses
 * this under --assets, and a client under a model's folder or --root. Any thread. */
#pragma once

#include <stdbool.h>

/* The name that `reference` has in a job's `files` map: the folder of `model_name` joined with
 * it, with forward slashes, and "." and ".." resolved. An absolute reference, POSIX or Windows,
 * is joined as if it were relative, so that path_open_repaired can look for its tail.
 * The caller has decoded percent-escapes if the format has them. Free the result. */
char *path_join_reference(const char *model_name, const char *reference);

/* Decodes %XX in place. A malformed escape, or %00, stays as it is. */
void path_decode_percent(char *text);

/* Opens the regular file `relative` under the open folder `root` for reading. Never leaves the
 * folder, by ".." or by a link, never opens a hidden file or one in a hidden folder, and never
 * blocks on a FIFO. Returns a descriptor, or -1 with errno: ENOENT if there is no such file,
 * EXDEV if the name leads out or is hidden. */
int path_open_beneath(int root, const char *relative);

/* The same, but if the name does not exist as written, finds the file that an exporter meant:
 * another letter case or Unicode normal form, percent-escapes decoded or not, or the tail of
 * another computer's path under `model_folder` (relative to `root`; "" for the root itself).
 * If several files fit equally well, fails with ENOTUNIQ. */
int path_open_repaired(int root, const char *relative, const char *model_folder);
