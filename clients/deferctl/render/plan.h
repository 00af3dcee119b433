/* deferctl render --plan: how the server would draw a frame, as tables. */
#pragma once

#include "clients/deferctl/session/commands.h"

command_function command_render_plan;
