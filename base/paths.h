/* File names as models write them, and opening them without leaving a folder. The daemon uses
 * this under --assets, and a client under a model's folder or --root. Any thread. */
#pragma once

#include <stdbool.h>

/* The name that `reference` has in a job's `files` map: the folder of `model_name` joined with
 * it, with forward slashes, and "." and ".." resolved. An absolute reference, POSIX or Windows,
 * is joined as if it were relative, so that path_match can look for its tail.
 * The caller has decoded percent-escapes if the format has them. A reference that is not UTF-8 is
 * taken as Latin-1. Free the result. */
char *path_join_reference(const char *model_name, const char *reference);

/* `name` up to its last slash; "" if it has none. Free the result. */
char *path_folder(const char *name);

/* `name` without empty components, "." and "..", except for each ".." that leads out of a
 * relative name. Free the result. */
char *path_normalize(const char *name);

/* Takes blanks and quotes off both ends, in place. */
void path_trim(char *text);

/* Decodes %XX in place. A malformed escape, or %00, stays as it is. */
void path_decode_percent(char *text);

/* Opens the regular file `relative` under the open folder `root` for reading. Never leaves the
 * folder, by ".." or by a link, never opens a hidden file or one in a hidden folder, and never
 * blocks on a FIFO. Returns a descriptor, or -1 with errno: ENOENT if there is no such file,
 * EXDEV if the name leads out or is hidden. */
int path_open_beneath(int root, const char *relative);

/* The same as path_open_beneath for a folder, which "" is too. */
int path_open_folder_beneath(int root, const char *relative);

/* A copy of `text` if it is UTF-8, and otherwise its reading as Latin-1. Free the result. */
char *path_to_utf8(const char *text);
