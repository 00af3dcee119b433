/* SSAO and post effects reach across any distance. So a banded frame that has them keeps a few
 * compact targets whole, and these steps move rows between those and a band's own. */
#pragma once

#include "renderer/plan/view_steps.h"

/* Gives the band its rows of the whole image's target in this role. */
void add_rows_from_whole(struct view_steps *band, enum role role);

/* The other way round. It does nothing if the view is not one of such bands. */
void add_rows_to_whole(struct view_steps *band, enum role role);
