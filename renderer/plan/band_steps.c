#include "renderer/plan/band_steps.h"

static void add_copy(struct view_steps *band, struct plan_target *from, struct plan_target *to,
                     const char *why)
{
    struct step *step = add_step(band->builder, PASS_COPY_ROWS, why);
    step->reads[ROLE_SOURCE] = from;
    step->writes[ROLE_RESULT] = to;
}

void add_rows_from_whole(struct view_steps *band, enum role role)
{
    struct plan_target *whole = band->whole->now[role];
    band->now[role] = add_target(band->builder, whole->name, whole->format);
    add_copy(band, whole, band->now[role], "the band's part of the whole");
}

void add_rows_to_whole(struct view_steps *band, enum role role)
{
    if (!band->whole)
        return;
    struct plan_target *part = band->now[role], **whole = &band->whole->now[role];
    if (!*whole) {
        *whole = add_target(band->builder, part->name, part->format);
        (*whole)->height = band->whole->view->view.height;
    }
    add_copy(band, part, *whole, "post effects need the whole image");
}
