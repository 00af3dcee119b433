#include "clients/deferctl/test/diff.h"

#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/staging.h"
#include "clients/deferctl/session/terminal.h"
#include "clients/deferctl/test/compare.h"

#include <math.h>

/* On a logarithmic scale: a millimetre of rounding beyond 25 cm passes, and another low id fails.
 */
static const struct sensitivity number_sensitivity = {.rounding = 0.004F, .edge = 0.16F};

static bool load(const char *path, struct picture *picture, struct error *err)
{
    struct buffer file = {0};
    bool read = disk_read(path, default_limits.file_bytes, &file, err);
    bool ok = read && picture_decode(picture, buffer_view(&file), err);
    if (read && !ok)
        error_prefix(err, "%s", path);
    buffer_release(&file);
    return ok;
}

/* The format png16, whose small steps are invisible and yet mean something. */
static bool holds_numbers(const struct picture *picture)
{
    return picture->components == 1 && picture->sample_bytes == 2;
}

static struct plane plane_of_numbers(const struct picture *picture)
{
    struct plane plane = plane_create(picture->width, picture->height, 1);
    for (size_t i = 0; i < (size_t)plane.width * plane.height; i++)
        plane.values[i] = log1pf((float)picture_sample(picture, i));
    return plane;
}

static struct difference compare_pictures(const struct picture *a, const struct picture *b)
{
    bool numbers = holds_numbers(a) && holds_numbers(b);
    struct plane first = numbers ? plane_of_numbers(a) : plane_of_colors(a);
    struct plane second = numbers ? plane_of_numbers(b) : plane_of_colors(b);
    struct difference difference =
        compare_planes(&first, &second, numbers ? &number_sensitivity : &color_sensitivity);
    plane_release(&first);
    plane_release(&second);
    return difference;
}

static bool write_difference(const char *path, const struct difference *difference,
                             const struct picture *backdrop, struct error *err)
{
    struct picture drawn = difference_draw(difference, backdrop);
    struct buffer file = {0};
    picture_encode(&drawn, false, &file);
    bool ok = staging_write(path, buffer_view(&file), err);
    buffer_release(&file);
    picture_release(&drawn);
    return ok;
}

static enum exit_status judge_pictures(const struct options *options, const struct picture *a,
                                       const struct picture *b, struct error *err)
{
    FILE *verdict = options->output && disk_is_stream(options->output) ? stderr : stdout;
    if (a->width != b->width || a->height != b->height) {
        say(verdict, "different: the sizes are %dx%d and %dx%d", a->width, a->height, b->width,
            b->height);
        return STATUS_DIFFERENT;
    }
    struct difference difference = compare_pictures(a, b);
    bool different = difference_exceeds(&difference, options->tolerance.value);
    bool ok = !options->output || write_difference(options->output, &difference, a, err);
    if (ok)
        say(verdict, "%s: %zu pixels changed (%.3g%%)", different ? "different" : "same",
            difference.changed, 100.0 * (double)difference.changed / a->width / a->height);
    difference_release(&difference);
    return !ok ? STATUS_ERROR : different ? STATUS_DIFFERENT : STATUS_OK;
}

static bool check_output(const struct options *options, struct error *err)
{
    const char *path = options->output;
    if (disk_same_file(path, options->operands[0]) || disk_same_file(path, options->operands[1]))
        return FAIL(err, ERROR_LOCAL, "%s: this is one of the two pictures; choose another with -o",
                    path);
    if (name_is_image(path) && !format_has_suffix(FORMAT_PNG, name_extension(path)))
        return FAIL(err, ERROR_LOCAL, "%s: the difference is a PNG, so its name must end in .png",
                    path);
    return name_check_format(path, err);
}

enum exit_status command_diff(const struct options *options, struct connection *server,
                              struct error *err)
{
    (void)server;
    if (options->output && !check_output(options, err))
        return STATUS_ERROR;
    struct picture a = {0}, b = {0};
    bool loaded = load(options->operands[0], &a, err) && load(options->operands[1], &b, err);
    enum exit_status status = loaded ? judge_pictures(options, &a, &b, err) : STATUS_ERROR;
    picture_release(&a);
    picture_release(&b);
    return status;
}
