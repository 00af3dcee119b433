/* Fields that only the whole job shows to have no effect. */
#pragma once

#include "protocol/job.h"

void job_warn_about_unused(struct job *job);
