/* Several models, or a folder of them, on one daemon. */
#pragma once

#include "clients/deferctl/session/commands.h"

command_function command_render_batch;
