#include "clients/deferctl/view/view.h"

#include "base/memory.h"
#include "clients/deferctl/session/exchange.h"
#include "clients/deferctl/session/terminal.h"

#include <ctype.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Polling sees files that editors replace, files that do not exist yet, and network mounts. */
enum { POLL_MS = 200, POLLS_PER_ANNOUNCEMENT = 5 };

struct view {
    char *url; /* until it has been shown */
    char key[SECRET_DIGITS + 1];
    struct string_set paths; /* every file that any version of the job has read or missed */
    struct stat *seen;       /* for each */
    size_t capacity;
    char *fault;  /* why the latest version was not rendered, or NULL */
    bool cut_off; /* the server went away, and may have forgotten the job and its files */
};

static char *percent_encode(const char *text)
{
    char *encoded = memory_zeroed(strlen(text) + 1, 3), *end = encoded;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        end += sprintf(end, isalnum(*c) || strchr("-._~", *c) ? "%c" : "%%%02X", *c);
    return encoded;
}

static bool make_url(struct view *view, struct connection *server, struct error *err)
{
    struct reply status = {0};
    bool ok = connection_status(server, &status, err);
    double port = member_number(status.header, "http_port");
    reply_release(&status);
    if (!ok)
        return false;
    if (!(port >= 1 && port <= UINT16_MAX))
        return FAIL(err, ERROR_LOCAL, "the server has no HTTP port, and so no viewer");
    const char *token = server->address ? server->token : server->daemon.token;
    char *encoded = percent_encode(token ? token : "");
    bool ipv6 = strchr(server->host, ':');
    view->url = memory_printf("http://%s%s%s:%d/#%s%s%swatch=%s", ipv6 ? "[" : "", server->host,
                              ipv6 ? "]" : "", (int)port, token ? "token=" : "", encoded,
                              token ? "&" : "", view->key);
    free(encoded);
    return true;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && value[0];
}

/* In a session of its own, so that the Ctrl-C which ends us spares the browser. */
static void open_browser(char *url)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    char *arguments[] = {"xdg-open", url, NULL};
    if (posix_spawnp(NULL, arguments[0], &actions, &attributes, arguments, environ) != 0)
        say_warning("xdg-open is missing; open the address in a browser yourself");
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
}

/* With the first image, the server has every file that the page will need. */
static bool show_url(void *context, const struct image_reply *image, struct error *err)
{
    (void)image;
    (void)err;
    struct view *view = context;
    if (!view->url)
        return true;
    say(stdout, "%s", view->url);
    if (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
        open_browser(view->url);
    say(stderr, "deferctl: watching the job and its files; Ctrl-C ends");
    free(view->url);
    view->url = NULL;
    return true;
}

static void watch(struct view *view, const char *path, struct stat status)
{
    size_t place = string_set_add(&view->paths, path);
    view->seen = memory_reserve(view->seen, &view->capacity, place + 1, sizeof *view->seen);
    view->seen[place] = status;
}

static struct stat status_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status : (struct stat){0};
}

static bool changed_since_last_look(struct view *view)
{
    bool changed = false;
    for (size_t i = 0; i < view->paths.count; i++) {
        struct stat now = status_of(view->paths.items[i]), *seen = &view->seen[i];
        changed |= now.st_ino != seen->st_ino || now.st_size != seen->st_size ||
                   now.st_ctim.tv_sec != seen->st_ctim.tv_sec ||
                   now.st_ctim.tv_nsec != seen->st_ctim.tv_nsec;
        *seen = now;
    }
    return changed;
}

/* The page counts as live for as long as the connection that said this is open. */
static bool announce(const struct view *view, struct connection *server)
{
    struct error err;
    struct reply reply = {0};
    if (!connection_open(server, &err)) {
        connection_close(server);
        return false;
    }
    cJSON *request = request_create("watch", 0);
    cJSON_AddStringToObject(request, "watch", view->key);
    if (view->fault)
        cJSON_AddStringToObject(request, "fault", view->fault);
    bool ok =
        connection_send(server, request, &err) && connection_expect(server, "done", &reply, &err);
    reply_release(&reply);
    if (!ok)
        connection_close(server);
    return ok;
}

/* Waits for a change, or for a server that went away to be back; and then until the program that
 * is saving has finished. */
static void wait_for_change(struct view *view, struct connection *server)
{
    for (unsigned polls = 0; !changed_since_last_look(view); polls++) {
        if (polls % POLLS_PER_ANNOUNCEMENT == 0) {
            bool was_cut_off = view->cut_off;
            view->cut_off = !announce(view, server);
            if (was_cut_off && !view->cut_off)
                return;
        }
        usleep(POLL_MS * 1000);
    }
    do
        usleep(POLL_MS * 1000);
    while (changed_since_last_look(view));
}

static bool publish(struct view *view, const struct options *options, struct connection *server,
                    bool first, struct error *err)
{
    struct local_job local = {0};
    struct exchange exchange = {.on_image = show_url, .context = view, .watch = view->key};
    bool ok = local_job_load(&local, options->operands[0], options, server, err) &&
              (!first || make_url(view, server, err));
    if (ok)
        announce(view, server); /* a long sequence is live from its first frame */
    ok = ok && exchange_run(&exchange, &local, server, err);
    exchange_say_warnings(&exchange);
    for (size_t i = 0; i < local.files.names.count; i++)
        if (local.files.files[i].path)
            watch(view, local.files.files[i].path, local.files.files[i].status);
    reply_release(&exchange.last);
    local_job_release(&local);
    return ok;
}

enum exit_status command_view(const struct options *options, struct connection *server,
                              struct error *err)
{
    const char *source = options->operands[0];
    if (strcmp(source, "-") == 0) {
        error_set(err, ERROR_LOCAL, "view needs a file that it can watch, not standard input");
        return STATUS_ERROR;
    }
    struct view view = {0};
    secret_make(view.key);
    watch(&view, source, status_of(source));
    if (publish(&view, options, server, true, err)) {
        for (;;) {
            wait_for_change(&view, server);
            free(view.fault);
            view.fault = NULL;
            if (publish(&view, options, server, false, err)) {
                say(stderr, "deferctl: sent %s again", source);
                continue;
            }
            say_error(err);
            char *described = error_describe(err);
            view.fault = text_harmless(described);
            free(described);
        }
    }
    free(view.url);
    free(view.seen);
    string_set_release(&view.paths);
    return STATUS_ERROR;
}
