/* deferctl status: the server's reply as JSON, for people and for jq. */
#pragma once

#include "clients/deferctl/session/commands.h"

command_function command_status;
