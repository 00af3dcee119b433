/* deferctl, the command-line client: its arguments. docs/deferctl.md is the manual. */
#include "base/memory.h"
#include "clients/deferctl/info/info.h"
#include "clients/deferctl/pick/pick.h"
#include "clients/deferctl/render/render.h"
#include "clients/deferctl/session/staging.h"
#include "clients/deferctl/session/terminal.h"
#include "clients/deferctl/status/status.h"
#include "clients/deferctl/test/diff.h"
#include "clients/deferctl/test/test.h"
#include "clients/deferctl/view/view.h"
#include "config.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: deferctl render JOB.json|MODEL|- [-o FILE|DIR] [OPTION]...\n"
    "  or:  deferctl render MODEL...|FOLDER [-o DIR] [OPTION]...\n"
    "  or:  deferctl render JOB.json|MODEL|- --plan [--frame N]\n"
    "  or:  deferctl pick JOB.json|MODEL|- X,Y [--frame N] [--view NAME] [--json]\n"
    "  or:  deferctl info MODEL [--json] [--root DIR]\n"
    "  or:  deferctl view JOB.json|MODEL [OPTION]...\n"
    "  or:  deferctl diff A.png B.png [-o DIFF.png] [--tolerance FRACTION]\n"
    "  or:  deferctl test DIR [NAME|PATTERN]... [--update] [--junit FILE]\n"
    "                [--report DIR] [--tolerance FRACTION] [--root DIR]\n"
    "  or:  deferctl status\n"
    "\n"
    "Renders with deferd, and compares what it renders.\n"
    "\n"
    "Commands:\n"
    "  render   render a job, or models with default framing and light\n"
    "  pick     say what a pixel shows, and what each light gives it\n"
    "  info     print a model's size, parts, animations and missing files\n"
    "  view     open it in the viewer, and reload whenever its files change\n"
    "  diff     compare two pictures as a person would\n"
    "  test     compare a folder's jobs and models with their baselines\n"
    "  status   print the server's version, renderer, workers and limits\n"
    "\n"
    "Options:\n"
    "  -o, --output PATH         a folder, - for stdout, or a file: .png, .jpg, .webp,\n"
    "                            .exr, .npy, or with ffmpeg .mp4, .webm, .gif\n"
    "      --format NAME         the kind of file, such as jpeg or mp4\n"
    "      --quality N           of jpeg, webp, mp4 and webm, from 1 to 100\n"
    "      --fps N               a video's frames a second\n"
    "      --size WxH            replace the job's width and height\n"
    "      --channel LIST        replace its outputs, as in color,depth:npy,normal\n"
    "      --turntable N         replace its frames with N views from all round\n"
    "      --spin N              the same, but the objects turn under the light\n"
    "      --orbit AZ,EL         look from this azimuth and elevation, in degrees\n"
    "      --background COLOUR   such as white or f0f0f0; or transparent, or an image\n"
    "      --environment MAP     light it with this map, or with studio or none\n"
    "      --ground              stand it on a soft shadow\n"
    "      --up y|z              the world's up, for files that do not say theirs\n"
    "      --set PATH=JSON       change any field, as in settings.exposure=1.5\n"
    "      --json                print info or pick as JSON\n"
    "      --plan                print how a frame would be drawn, and render nothing\n"
    "      --frame N             the frame to plan or pick in, counted from 0\n"
    "      --view NAME           the camera to pick in\n"
    "      --root DIR            let models refer to any file under DIR\n"
    "      --update              write the baselines\n"
    "      --junit FILE          write the results as JUnit XML\n"
    "      --report DIR          write DIR/index.html, with before and after\n"
    "      --tolerance FRACTION  the share of pixels that may differ visibly\n"
    "      --server HOST:PORT    the server (DEFERD_SERVER); without one, a private\n"
    "                            daemon runs as long as the command\n"
    "      --token TEXT          its token (DEFERD_TOKEN)\n"
    "  -h, --help                print this text\n"
    "      --version             print the version\n"
    "\n"
    "The exit status is 0 on success, 1 if images differ, and 2 on any error.\n";

static const struct option flags[] = {
    {"output", required_argument, NULL, 'o'},    {"size", required_argument, NULL, 's'},
    {"channel", required_argument, NULL, 'c'},   {"turntable", required_argument, NULL, 'n'},
    {"root", required_argument, NULL, 'r'},      {"update", no_argument, NULL, 'u'},
    {"junit", required_argument, NULL, 'j'},     {"report", required_argument, NULL, 'p'},
    {"tolerance", required_argument, NULL, 't'}, {"server", required_argument, NULL, 'S'},
    {"token", required_argument, NULL, 'T'},     {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},         {"plan", no_argument, NULL, 'P'},
    {"frame", required_argument, NULL, 'f'},     {"background", required_argument, NULL, 'b'},
    {"orbit", required_argument, NULL, 'O'},     {"environment", required_argument, NULL, 'e'},
    {"ground", no_argument, NULL, 'g'},          {"up", required_argument, NULL, 'U'},
    {"spin", required_argument, NULL, 'N'},      {"set", required_argument, NULL, '='},
    {"format", required_argument, NULL, 'F'},    {"quality", required_argument, NULL, 'q'},
    {"fps", required_argument, NULL, 'R'},       {"json", no_argument, NULL, 'J'},
    {"view", required_argument, NULL, 'v'},      {0},
};

enum { ONE_OR_MORE = -1 };

static const struct command {
    const char *name;
    command_function *run;
    int operand_count;
    const char *operands;
    const char *flags; /* the letters of those in `flags` that it takes */
} commands[] = {
    {"render", command_render, ONE_OR_MORE, "one job or model, or several models or folders",
     "STroscnPfbOegUN=FqR"},
    {"pick", command_pick, 2, "one job or model, and a pixel as X,Y", "STrsnbOegUN=fvJ"},
    {"info", command_info, 1, "one model", "STrJ"},
    {"view", command_view, 1, "one job or model", "STrsbOegU="},
    {"diff", command_diff, 2, "two pictures", "STot"},
    {"test", command_test, ONE_OR_MORE, "a folder of jobs or models", "STrujpt"},
    {"status", command_status, 0, "no file", "ST"},
};

struct command_line {
    const struct command *command;
    struct options options;
    char *channels; /* of all --channel flags */
    bool given[UCHAR_MAX + 1];
};

/* Reads a positive whole number that one of the characters in `ends`, or the text's end if there
 * are none, follows. Returns what comes after that, or NULL. */
static const char *parse_count(const char *text, const char *ends, int *count)
{
    char *end = NULL;
    long value = strtol(text, &end, 10);
    if (value < 1 || value > INT_MAX || !*end != !*ends || !strchr(ends, *end))
        return NULL;
    *count = (int)value;
    return end + !!*end;
}

/* Returns what follows the number, or NULL. */
static const char *parse_number(const char *text, double least, double most, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *number >= least && *number <= most ? end : NULL;
}

static bool is_number(const char *text, double least, double most, double *number)
{
    const char *rest = parse_number(text, least, most, number);
    return rest && !*rest;
}

static bool parse_orbit(const char *text, struct optional_vector *orbit, struct error *err)
{
    const char *rest = parse_number(text, -1e6, 1e6, &orbit->value[0]);
    orbit->given = rest && *rest == ',' && is_number(rest + 1, -90, 90, &orbit->value[1]);
    return orbit->given ||
           FAIL(err, ERROR_LOCAL,
                "--orbit takes AZIMUTH,ELEVATION in degrees, the second from -90 to 90, such as "
                "30,20, not \"%s\"",
                text);
}

static bool parse_value(struct command_line *line, int letter, const char *value, struct error *err)
{
    struct options *options = &line->options;
    const char **texts[UCHAR_MAX + 1] = {
        ['o'] = &options->output,     ['r'] = &options->root,        ['j'] = &options->junit,
        ['p'] = &options->report,     ['S'] = &options->server,      ['T'] = &options->token,
        ['b'] = &options->background, ['e'] = &options->environment, ['U'] = &options->up,
        ['F'] = &options->format,     ['v'] = &options->view,
    };
    if (texts[letter]) {
        *texts[letter] = value;
        return value[0] || strchr("STbeUFv", letter) ||
               FAIL(err, ERROR_LOCAL, "a file's or folder's name is empty");
    }
    if (letter == '=') {
        options->assignments[options->assignment_count++] = value;
        return true;
    }
    if (letter == 'O')
        return parse_orbit(value, &options->orbit, err);
    if (letter == 'N')
        return parse_count(value, "", &options->spin) ||
               FAIL(err, ERROR_LOCAL, "--spin takes a number of frames, not \"%s\"", value);
    if (letter == 'q')
        return (parse_count(value, "", &options->quality) && options->quality <= 100) ||
               FAIL(err, ERROR_LOCAL, "--quality takes a number from 1 to 100, not \"%s\"", value);
    if (letter == 'R')
        return is_number(value, 0.01, 1000, &options->fps) ||
               FAIL(err, ERROR_LOCAL, "--fps takes a number from 0.01 to 1000, not \"%s\"", value);
    if (letter == 's') {
        const char *height = parse_count(value, "xX", &options->width);
        return (height && parse_count(height, "", &options->height)) ||
               FAIL(err, ERROR_LOCAL, "--size takes WxH, such as 640x480, not \"%s\"", value);
    }
    if (letter == 'n')
        return parse_count(value, "", &options->turntable) ||
               FAIL(err, ERROR_LOCAL, "--turntable takes a number of frames, not \"%s\"", value);
    if (letter == 'f') {
        options->frame = (struct optional_int){.given = true};
        return strcmp(value, "0") == 0 || parse_count(value, "", &options->frame.value) ||
               FAIL(err, ERROR_LOCAL, "--frame takes a frame's number, from 0, not \"%s\"", value);
    }
    if (letter == 't') {
        options->tolerance.given = true;
        return is_number(value, 0, 1, &options->tolerance.value) ||
               FAIL(err, ERROR_LOCAL, "--tolerance takes a number from 0 to 1, not \"%s\"", value);
    }
    char *earlier = line->channels;
    options->channels = line->channels = memory_printf("%s,%s", earlier ? earlier : "", value);
    free(earlier);
    return true;
}

static bool parse_flags(struct command_line *line, int argc, char **argv, struct error *err)
{
    opterr = 0;
    line->options.assignments = memory_zeroed((size_t)argc, sizeof(char *));
    for (int letter; (letter = getopt_long(argc, argv, ":o:h", flags, NULL)) != -1;) {
        if (letter == ':')
            return FAIL(err, ERROR_LOCAL, "%s needs a value", argv[optind - 1]);
        if (letter == '?' && optopt && strncmp(argv[optind - 1], "--", 2) != 0)
            return FAIL(err, ERROR_LOCAL, "unknown option -%c; see deferctl --help", optopt);
        if (letter == '?')
            return FAIL(err, ERROR_LOCAL, "unknown option %s; see deferctl --help",
                        argv[optind - 1]);
        line->given[letter] = true;
        if (optarg && !parse_value(line, letter, optarg, err))
            return false;
    }
    line->options.update = line->given['u'];
    line->options.plan = line->given['P'];
    line->options.ground = line->given['g'];
    line->options.json = line->given['J'];
    return true;
}

static bool parse_command(struct command_line *line, int count, char **words, struct error *err)
{
    if (!count)
        return FAIL(err, ERROR_LOCAL, "no command given; see deferctl --help");
    const struct command *command = NULL;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(words[0], commands[i].name) == 0)
            command = &commands[i];
    if (!command)
        return FAIL(err, ERROR_LOCAL, "unknown command \"%s\"; see deferctl --help", words[0]);
    if (command->operand_count == ONE_OR_MORE ? count < 2 : count - 1 != command->operand_count)
        return FAIL(err, ERROR_LOCAL, "%s takes %s", command->name, command->operands);
    for (const struct option *flag = flags; flag->name; flag++)
        if (line->given[flag->val] && !strchr(command->flags, flag->val))
            return FAIL(err, ERROR_LOCAL, "%s does not take --%s", command->name, flag->name);
    line->options.operands = (const char *const *)words + 1;
    line->options.operand_count = (size_t)count - 1;
    line->command = command;
    return true;
}

/* The flag wins over the variable, and an empty value stands for none. */
static const char *setting(const char *flag, const char *variable)
{
    const char *value = flag ? flag : getenv(variable);
    return value && value[0] ? value : NULL;
}

static enum exit_status run(struct command_line *line, int argc, char **argv, struct error *err)
{
    if (!parse_flags(line, argc, argv, err))
        return STATUS_ERROR;
    if (line->given['h'] || line->given['V']) {
        fputs(line->given['h'] ? usage : "deferctl " PACKAGE_VERSION "\n", stdout);
        return STATUS_OK;
    }
    if (!parse_command(line, argc - optind, argv + optind, err))
        return STATUS_ERROR;
    struct connection server = {.address = setting(line->options.server, "DEFERD_SERVER"),
                                .token = setting(line->options.token, "DEFERD_TOKEN")};
    enum exit_status status = line->command->run(&line->options, &server, err);
    staging_discard();
    connection_release(&server);
    return status;
}

/* So that no cJSON call returns NULL for want of memory. */
static void *allocate(size_t size)
{
    return memory_resize(NULL, size, 1);
}

int main(int argc, char **argv)
{
    staging_handle_signals();
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = allocate, .free_fn = free});
    struct command_line line = {0};
    struct error err = {0};
    enum exit_status status = run(&line, argc, argv, &err);
    if (status != STATUS_ERROR && (fflush(stdout) != 0 || ferror(stdout))) {
        error_set(&err, ERROR_LOCAL, "cannot write to standard output");
        status = STATUS_ERROR;
    }
    if (status == STATUS_ERROR && err.message[0])
        say_error(&err);
    free(line.channels);
    free(line.options.assignments);
    return status;
}
