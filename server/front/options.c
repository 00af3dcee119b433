#include "server/front/options.h"

#include "base/memory.h"
#include "config.h"
#include "protocol/device_report.h"
#include "protocol/message.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_TOKEN = 1024 };

#define REFUSE(...) FAIL(err, ERROR_BAD_REQUEST, __VA_ARGS__)

static const struct {
    const char *name, *meaning;
    size_t offset;
} limit_rows[] = {
#define X(name, value, meaning) {#name, meaning, offsetof(struct limits, name)},
    LIMITS(X)
#undef X
};

static uint64_t *limit_value(struct limits *limits, size_t row)
{
    return (uint64_t *)((char *)limits + limit_rows[row].offset);
}

static bool read_whole(const char *text, long least, long most, long *value, struct error *err)
{
    char *end;
    *value = strtol(text, &end, 10);
    if (end == text || *end || *value < least || *value > most)
        return REFUSE("\"%s\" is not a whole number from %ld to %ld", text, least, most);
    return true;
}

static bool read_port(int *port, const char *text, struct error *err)
{
    /* Kubernetes sets DEFERD_PORT to such a URL in every pod beside a service named deferd. */
    if (strncmp(text, "tcp://", 6) == 0)
        return true;
    long value;
    bool ok = read_whole(text, 0, 65535, &value, err);
    *port = (int)value;
    return ok;
}

static bool read_switch(bool *value, const char *text, struct error *err)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return REFUSE("\"%s\" is neither 1 nor 0", text);
}

static bool read_limit(uint64_t *limit, const char *text, struct error *err)
{
    static const char units[] = "KMG";
    char *end;
    double value = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        value = ldexp(value, 10 * (int)(unit - units + 1));
        end += strcasecmp(end + 1, "iB") == 0 ? 3 : 1;
    }
    if (*end || !(value >= 1 && value < 0x1p53) || value != floor(value))
        return REFUSE("\"%s\" is not a whole number above 0, such as 500 or 64M", text);
    *limit = (uint64_t)value;
    return true;
}

static bool set_bind(struct options *options, const char *text, struct error *err)
{
    options->bind = text;
    return *text || REFUSE("the address is empty");
}

static bool set_port(struct options *options, const char *text, struct error *err)
{
    return read_port(&options->port, text, err);
}

static bool set_http_port(struct options *options, const char *text, struct error *err)
{
    return read_port(&options->http_port, text, err);
}

static bool set_assets(struct options *options, const char *text, struct error *err)
{
    struct stat folder;
    if (!realpath(text, options->assets) || stat(options->assets, &folder) < 0)
        return REFUSE("%s: %s", text, strerror(errno));
    return S_ISDIR(folder.st_mode) || REFUSE("%s is not a folder", text);
}

static bool set_workers(struct options *options, const char *text, struct error *err)
{
    long value;
    bool ok = read_whole(text, 1, MOST_WORKERS, &value, err);
    options->workers = (unsigned)value;
    return ok;
}

static bool set_device(struct options *options, const char *text, struct error *err)
{
    long value = strcasecmp(text, "cpu") == 0 ? DEVICE_CPU : DEVICE_AUTO;
    if (value == DEVICE_AUTO && strcasecmp(text, "auto") != 0 &&
        !read_whole(text, 0, 1023, &value, err))
        return REFUSE("\"%s\" is not auto, cpu or a device's index", text);
    options->device = (int)value;
    return true;
}

static bool set_token(struct options *options, const char *text, struct error *err)
{
    struct bytes token = skip_byte_order_mark((struct bytes){(const uint8_t *)text, strlen(text)});
    for (; token.size && isspace(token.data[0]); token.size--)
        token.data++;
    while (token.size && isspace(token.data[token.size - 1]))
        token.size--;
    if (token.size == 0 || token.size > LONGEST_TOKEN || memchr(token.data, '\n', token.size))
        return REFUSE("a token is one line of 1 to %d bytes", LONGEST_TOKEN);
    options->token = content_key_of(token.data, token.size);
    options->has_token = true;
    return true;
}

static bool set_token_file(struct options *options, const char *path, struct error *err)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return REFUSE("%s: %s", path, strerror(errno));
    char text[2 * LONGEST_TOKEN] = "";
    size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    if (strlen(text) != size)
        return REFUSE("%s is not UTF-8 text; it may be UTF-16", path);
    return set_token(options, text, err);
}

static bool set_no_auth(struct options *options, const char *text, struct error *err)
{
    return read_switch(&options->no_auth, text, err);
}

static bool add_hosts(struct options *options, const char *text, struct error *err)
{
    char *names = memory_printf("%s", text), *rest = NULL;
    const char *first = strtok_r(names, ", ", &rest);
    bool ok = first && !strchr(text, '/');
    for (const char *name = first; name; name = strtok_r(NULL, ", ", &rest))
        string_set_add(&options->allowed_hosts, name);
    free(names);
    return ok || REFUSE("\"%s\" is not a host name", text);
}

static bool set_frame_timeout(struct options *options, const char *text, struct error *err)
{
    char *end;
    options->frame_timeout_s = strtod(text, &end);
    if (*end || !(options->frame_timeout_s > 0 && options->frame_timeout_s <= 1e9))
        return REFUSE("\"%s\" is not a number of seconds above 0", text);
    return true;
}

static bool set_cache_size(struct options *options, const char *text, struct error *err)
{
    long value;
    bool ok = read_whole(text, 0, 1L << 30, &value, err);
    options->cache_bytes = (uint64_t)value * MIB;
    return ok;
}

static bool set_limit(struct options *options, const char *text, struct error *err)
{
    size_t length = strcspn(text, "=");
    for (size_t i = 0; text[length] && i < COUNT_OF(limit_rows); i++)
        if (strlen(limit_rows[i].name) == length && !strncasecmp(text, limit_rows[i].name, length))
            return read_limit(limit_value(&options->limits, i), text + length + 1, err);
    return REFUSE("\"%s\" is not NAME=VALUE with a name that --help lists", text);
}

static bool set_private(struct options *options, const char *text, struct error *err)
{
    return read_switch(&options->is_private, text, err);
}

static const struct flag {
    const char *name, *argument, *meaning;
    bool (*set)(struct options *options, const char *text, struct error *err);
} flags[] = {
    {"bind", "ADDR", "listen on this address (127.0.0.1)", set_bind},
    {"port", "N", "the TCP protocol's port (7450); 0 picks a free one", set_port},
    {"http-port", "N", "the port for HTTP and the viewer (7451)", set_http_port},
    {"assets", "DIR", "a folder of files that jobs may name", set_assets},
    {"workers", "N", "rendering processes (1, or one for each GPU)", set_workers},
    {"device", "auto|cpu|INDEX", "what to render on (auto: a GPU if there is one)", set_device},
    {"token", "TEXT", "the secret that clients must give", set_token},
    {"token-file", "FILE", "the same, from a file", set_token_file},
    {"no-auth", NULL, "serve anyone, even beyond loopback", set_no_auth},
    {"allow-host", "NAME", "accept this HTTP Host on a loopback bind; may be repeated", add_hosts},
    {"frame-timeout", "SECONDS", "time for one frame, with loading (60)", set_frame_timeout},
    {"cache-size", "MIB", "each worker's cache of assets (1024)", set_cache_size},
    {"limit", "NAME=VALUE", "change a limit; may be repeated", set_limit},
    {"private", NULL, "serve a parent: exit when stdin ends, and log only faults", set_private},
};

enum { FLAG_HELP = COUNT_OF(flags), FLAG_VERSION };

static void print_help(void)
{
    puts("Usage: deferd [OPTION]...\nA headless rendering server: jobs in, images out.\n");
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        printf("  --%s %-*s %s\n", flags[i].name, 22 - (int)strlen(flags[i].name),
               flags[i].argument ? flags[i].argument : "", flags[i].meaning);
    puts("  --help, --version\n\n"
         "Each option is also a variable: --http-port is DEFERD_HTTP_PORT, and\n"
         "--limit job_bytes=64M is DEFERD_LIMIT_JOB_BYTES=64M. The limits and their defaults:\n");
    struct limits limits = default_limits;
    for (size_t i = 0; i < COUNT_OF(limit_rows); i++)
        printf("  %-16s %11" PRIu64 "  %s\n", limit_rows[i].name, *limit_value(&limits, i),
               limit_rows[i].meaning);
}

/* Returns NULL if the variable is unset or empty. */
static char *find_variable(char name[64], const char *prefix, const char *option)
{
    snprintf(name, 64, "%s%s", prefix, option);
    for (char *c = name; *c; c++)
        *c = *c == '-' ? '_' : (char)toupper(*c);
    char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool is_about_access(const struct flag *flag)
{
    return flag->set == set_token || flag->set == set_token_file || flag->set == set_no_auth;
}

/* Counts in `access_choices` the ways of access that were chosen. */
static bool apply(struct options *options, const struct flag *flag, char *text, int *access_choices,
                  struct error *err)
{
    if (!flag->set(options, text ? text : "1", err))
        return false;
    if (text && flag->set == set_token)
        memset(text, 'x', strlen(text));
    *access_choices += is_about_access(flag) && (flag->set != set_no_auth || options->no_auth);
    return *access_choices <= 1 || REFUSE("give only one of a token, a token file and no-auth");
}

static bool read_variables(struct options *options, struct error *err)
{
    char name[64];
    bool ok = true;
    int access_choices = 0;
    for (size_t i = 0; ok && i < COUNT_OF(flags); i++) {
        char *text = find_variable(name, "DEFERD_", flags[i].name);
        ok = !text || apply(options, &flags[i], text, &access_choices, err);
    }
    for (size_t i = 0; ok && i < COUNT_OF(limit_rows); i++) {
        const char *text = find_variable(name, "DEFERD_LIMIT_", limit_rows[i].name);
        ok = !text || read_limit(limit_value(&options->limits, i), text, err);
    }
    if (!ok)
        error_prefix(err, "%s", name);
    return ok;
}

static bool read_flags(struct options *options, int argc, char **argv, struct error *err)
{
    struct option known[FLAG_VERSION + 2] = {
        [FLAG_HELP] = {.name = "help", .val = FLAG_HELP},
        [FLAG_VERSION] = {.name = "version", .val = FLAG_VERSION},
    };
    for (int i = 0; i < FLAG_HELP; i++)
        known[i] = (struct option){flags[i].name, flags[i].argument != NULL, NULL, i};
    int access_choices = 0;
    for (int found; (found = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (found == FLAG_HELP || found == 'h') {
            print_help();
            exit(EXIT_SUCCESS);
        }
        if (found == FLAG_VERSION) {
            puts(PACKAGE_STRING);
            exit(EXIT_SUCCESS);
        }
        if (found > FLAG_VERSION)
            return REFUSE("%.*s %s; see --help", (int)strcspn(argv[optind - 1], "="),
                          argv[optind - 1], found == ':' ? "needs a value" : "is not an option");
        if (is_about_access(&flags[found]))
            options->has_token = options->no_auth = false; /* a flag wins over the variables */
        if (!apply(options, &flags[found], optarg, &access_choices, err)) {
            error_prefix(err, "--%s", flags[found].name);
            return false;
        }
    }
    return optind == argc || REFUSE("\"%s\" is not an option; see --help", argv[optind]);
}

bool options_parse(struct options *options, int argc, char **argv, struct error *err)
{
    *options = (struct options){
        .bind = "127.0.0.1",
        .port = 7450,
        .http_port = 7451,
        .device = DEVICE_AUTO,
        .frame_timeout_s = 60,
        .cache_bytes = 1024 * MIB,
        .limits = default_limits,
    };
    if (!read_variables(options, err) || !read_flags(options, argc, argv, err))
        return false;
    /* Otherwise a job within its limit could be refused as busy for ever. */
    struct limits *limits = &options->limits;
    if (limits->input_bytes < 2 * limits->job_bytes)
        limits->input_bytes = 2 * limits->job_bytes;
    return true;
}

void options_release(struct options *options)
{
    string_set_release(&options->allowed_hosts);
}
