/* Typed access to a glTF file's JSON, with the place in every error. A field that is absent or
 * null gives the fallback; a wrong one fails. */
#pragma once

#include "renderer/assets/models/gltf/document.h"

enum { GLTF_NONE = -1 };

const cJSON *gltf_field(const struct item *item, const char *key);
bool gltf_require(struct gltf *gltf, const struct item *item, const char *key);
struct item gltf_object(struct gltf *gltf, const struct item *item, const char *key);
struct item gltf_extension(struct gltf *gltf, const struct item *item, const char *name);
const cJSON *gltf_array(struct gltf *gltf, const struct item *item, const char *key);
struct list gltf_list(struct gltf *gltf, const struct item *item, const char *key);
struct item gltf_list_item(const struct list *list, size_t index);

bool gltf_bool(struct gltf *gltf, const struct item *item, const char *key);
const char *gltf_string(struct gltf *gltf, const struct item *item, const char *key,
                        const char *fallback);
/* A copy in the model's arena; "" if there is none. */
const char *gltf_name(struct gltf *gltf, const struct item *item);
/* The place of a string among `names`, which end with NULL. The fallback is 0. */
int gltf_choice(struct gltf *gltf, const struct item *item, const char *key,
                const char *const *names);
/* Numbers are finite, also as floats. */
double gltf_number(struct gltf *gltf, const struct item *item, const char *key, double fallback);
/* Exactly `count` numbers. Returns false and leaves `values` alone if the field is absent. */
bool gltf_numbers(struct gltf *gltf, const struct item *item, const char *key, double *values,
                  size_t count);
/* A whole number from 0 to 2^53. */
size_t gltf_size(struct gltf *gltf, const struct item *item, const char *key, size_t fallback);
/* A place in `list`, or GLTF_NONE. The second form takes an element of the array `key`. */
int gltf_index(struct gltf *gltf, const struct item *item, const char *key,
               const struct list *list);
int gltf_index_value(struct gltf *gltf, const struct item *item, const char *key,
                     const cJSON *value, const struct list *list);
