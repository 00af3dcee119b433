/* The scene's images as GL textures. */
#pragma once

#include "renderer/plan/abilities.h"
#include "renderer/scene/uploader.h"

/* `can` must outlive the result. */
struct uploader texture_uploader(const struct abilities *can);
