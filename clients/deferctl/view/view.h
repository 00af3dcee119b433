/* deferctl view: keeps the server's copy of a job fresh, for the viewer to follow. */
#pragma once

#include "clients/deferctl/session/commands.h"

command_function command_view;
