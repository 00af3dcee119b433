#include "renderer/assets/models/urdf/values.h"

#include "renderer/assets/models/joints.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void urdf_set_error(struct loader *loader, const struct element *element, const char *format, ...)
{
    char message[sizeof loader->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    loader_set_error(loader, ERROR_BAD_ASSET, "", "line %lu: %s", element->line, message);
}

bool urdf_refuse_xacro(struct loader *loader, const struct element *element, const char *sign)
{
    return LOADER_FAIL(loader, ERROR_UNSUPPORTED, "",
                       "is a xacro file (line %lu has \"%.80s\"); expand it to a URDF first, as "
                       "in: xacro robot.urdf.xacro > robot.urdf",
                       element->line, sign);
}

const char *urdf_text(struct loader *loader, const struct element *element, const char *name)
{
    const char *text = element_attribute(element, name);
    if (!text || !(strstr(text, "${") || strstr(text, "$(")))
        return text;
    urdf_refuse_xacro(loader, element, text);
    return NULL;
}

const char *urdf_required(struct loader *loader, const struct element *element, const char *name)
{
    const char *text = urdf_text(loader, element, name);
    if (!text || !text[0])
        urdf_set_error(loader, element, "<%s> has no %s", element->name, name);
    return text ? text : "";
}

int urdf_numbers(struct loader *loader, const struct element *element, const char *name,
                 double *values, int least, int most)
{
    static const char blanks[] = " \t\r\n";
    const char *text = urdf_text(loader, element, name);
    if (!text)
        return 0;
    const char *at = text + strspn(text, blanks);
    int count = 0;
    for (char *end; *at; at = end + strspn(end, blanks)) {
        double value = strtod(at, &end);
        if (end == at || !isfinite(value))
            break;
        end += *end == ','; /* as in "1, 2, 3"; "0,5" may be a half, and is refused */
        if (!strchr(blanks, *end))
            break;
        if (count < most)
            values[count] = value;
        count++;
    }
    if (!*at && count == 4 && most == 3) { /* Bullet reads such files, and ships some */
        LOADER_WARN(loader, "line %lu: <%s %s=\"%.80s\">: the fourth number was ignored",
                    element->line, element->name, name, text);
        return most;
    }
    if (!*at && count >= least && count <= most)
        return count;
    urdf_set_error(loader, element, "<%s %s=\"%.80s\">: expected %d number%s", element->name, name,
                   text, most, most > 1 ? "s with blanks between them" : "");
    return 0;
}

struct mat4 urdf_origin(struct loader *loader, const struct element *element)
{
    const struct element *origin = element_child(element, "origin");
    double position[3] = {0}, rotation[4] = {0};
    urdf_numbers(loader, origin, "xyz", position, 3, 3);
    urdf_numbers(loader, origin, "rpy", rotation, 3, 3);
    size_t count = urdf_numbers(loader, origin, "quat_xyzw", rotation, 4, 4) ? 4 : 3;
    return rigid_matrix(VEC3_OF(position), rotation, count);
}
