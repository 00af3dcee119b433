#include "renderer/passes/bands.h"

void pass_copy_rows(struct run *run)
{
    const struct target *from = run->reads[ROLE_SOURCE];
    struct target *to = run->writes[ROLE_RESULT];
    int top = run->step->view->top, rows = run->view.height;
    target_copy_rows(to, to->height > rows ? top : 0, from, from->height > rows ? top : 0, rows);
}
