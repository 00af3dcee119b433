/* deferctl test: each job in a folder against its baseline. */
#pragma once

#include "clients/deferctl/session/commands.h"

command_function command_test;
