/* The attributes of a URDF's elements. A fault goes to the loader, with its line. */
#pragma once

#include "renderer/assets/models/urdf/xml.h"

/* Sets a bad_asset error. */
__attribute__((format(printf, 3, 4))) void
urdf_set_error(struct loader *loader, const struct element *element, const char *format, ...);
#define URDF_FAIL(...) (urdf_set_error(__VA_ARGS__), false)

/* `sign` is what shows it to be xacro. Returns false. */
bool urdf_refuse_xacro(struct loader *loader, const struct element *element, const char *sign);

/* NULL if there is no such element or attribute, or if xacro has yet to fill it in. */
const char *urdf_text(struct loader *loader, const struct element *element, const char *name);
/* The same, and "" after failing if the element lacks it. */
const char *urdf_required(struct loader *loader, const struct element *element, const char *name);

/* Reads from `least` to `most` numbers, and returns how many. That is 0 if there is no such element
 * or attribute, which leaves `values` alone, and after a fault. */
int urdf_numbers(struct loader *loader, const struct element *element, const char *name,
                 double *values, int least, int most);

/* Of the element's <origin>. */
struct mat4 urdf_origin(struct loader *loader, const struct element *element);
