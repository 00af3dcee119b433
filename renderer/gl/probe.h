/* What a device can do, and whether that is enough to render right pictures. */
#pragma once

#include "base/error.h"
#include "renderer/plan/abilities.h"

/* Fills in the abilities of the device whose context is current. On failure the device is passed
 * over, and the message is the reason that the log and `status` give. */
bool abilities_probe(struct abilities *can, struct error *err);

/* `list` is an extension string of EGL or GL, or NULL. */
bool has_extension(const char *list, const char *name);
