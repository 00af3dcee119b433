#pragma once

#include "clients/deferctl/session/commands.h"

command_function command_pick;
