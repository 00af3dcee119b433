#include "clients/deferctl/render/render.h"

#include "clients/deferctl/render/batch.h"
#include "clients/deferctl/render/one_job.h"
#include "clients/deferctl/render/plan.h"
#include "clients/deferctl/render/video.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/terminal.h"

static bool check_flags(const struct options *options, bool is_batch, struct error *err)
{
    const char *fault =
        options->frame.given && !options->plan      ? "--frame needs --plan"
        : options->plan && is_batch                 ? "--plan takes one job or model"
        : options->spin && options->turntable       ? "give either --spin or --turntable, not both"
        : options->fps && !video_format_of(options) ? "--fps is for a video: mp4, webm or gif"
                                                    : NULL;
    return !fault || FAIL(err, ERROR_LOCAL, "%s", fault);
}

enum exit_status command_render(const struct options *options, struct connection *server,
                                struct error *err)
{
    bool is_batch = options->operand_count > 1 || disk_is_folder(options->operands[0]);
    if (!check_flags(options, is_batch, err))
        return STATUS_ERROR;
    if (options->plan)
        return command_render_plan(options, server, err);
    if (is_batch)
        return command_render_batch(options, server, err);
    struct one_job job = {.source = options->operands[0]};
    return one_job_render(&job, options, server, err) ? STATUS_OK : STATUS_ERROR;
}
