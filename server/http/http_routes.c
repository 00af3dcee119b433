#include "server/http/http_routes.h"

#include "base/memory.h"
#include "server/front/history.h"
#include "server/front/pool.h"
#include "server/front/status.h"
#include "server/front/tcp.h"
#include "server/http/drake_request.h"
#include "server/http/embedded_files.h"
#include "server/http/http_body.h"
#include "server/http/http_head.h"
#include "server/http/http_job.h"
#include "server/http/http_respond.h"

#include <stdlib.h>
#include <string.h>

static const char api_prefix[] = "/v1/", files_prefix[] = "/v1/files/",
                  examples_prefix[] = "/examples/";

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

/* Answers */

static void answer_status(struct exchange *exchange)
{
    exchange_respond_json(exchange, MHD_HTTP_OK, status_describe(exchange->server, NULL));
}

static void answer_jobs(struct exchange *exchange)
{
    cJSON *reply = cJSON_CreateObject();
    cJSON_AddItemToObject(reply, "jobs",
                          history_describe_recent(exchange->server->history, exchange->owner));
    cJSON_AddItemToObject(reply, "watchers",
                          tcp_describe_watchers(exchange->server->tcp, exchange->owner));
    exchange_respond_json(exchange, MHD_HTTP_OK, reply);
}

static void answer_health(struct exchange *exchange)
{
    bool can_render = pool_ready_count(exchange->server->pool);
    exchange_respond_json(exchange, can_render ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE,
                          status_describe_health(exchange->server));
}

static void answer_metrics(struct exchange *exchange)
{
    exchange_respond(exchange, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8",
                     response_from_text(status_print_metrics(exchange->server)));
}

static void answer_example_index(struct exchange *exchange)
{
    cJSON *names = cJSON_CreateArray();
    for (const struct embedded_file *file = embedded_files; file->url; file++)
        if (starts_with(file->url, examples_prefix) && ends_with(file->url, ".json"))
            cJSON_AddItemToArray(names, cJSON_CreateString(file->url + strlen(examples_prefix)));
    exchange_respond_json(exchange, MHD_HTTP_OK, names);
}

static const struct embedded_file *find_embedded_file(const char *path)
{
    const char *url = strcmp(path, "/") == 0 ? "/index.html" : path;
    for (const struct embedded_file *file = embedded_files; file->url; file++)
        if (strcmp(file->url, url) == 0)
            return file;
    return NULL;
}

static void answer_embedded_file(struct exchange *exchange)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {"", "application/octet-stream"},
    };
    const struct embedded_file *file = find_embedded_file(exchange->path);
    size_t type = 0;
    while (!ends_with(file->url, types[type][0]))
        type++;
    exchange_respond(exchange, MHD_HTTP_OK, types[type][1],
                     MHD_create_response_from_buffer(file->content.size, (void *)file->content.data,
                                                     MHD_RESPMEM_PERSISTENT));
}

/* False while files are being stored, and if it has had to respond with an error. */
static bool body_is_complete(struct exchange *exchange)
{
    struct error err;
    enum upload_state state = http_body_finish(exchange->body, &err);
    if (state == UPLOAD_FAILED)
        exchange_fail(exchange, &err);
    return state == UPLOAD_STORED;
}

static void answer_file(struct exchange *exchange)
{
    if (body_is_complete(exchange))
        exchange_respond_json(exchange, MHD_HTTP_OK, reply_create("done", NULL));
}

static void answer_render(struct exchange *exchange)
{
    if (!body_is_complete(exchange))
        return;
    struct submission submission = {0};
    struct error err;
    if (exchange->body_kind == BODY_DRAKE_FORM
            ? drake_translate_form(exchange->body, &submission, &err)
            : http_body_take_job(exchange->body, &submission, &err)) {
        submission.owner = exchange->owner;
        http_job_submit(exchange, &submission);
    } else {
        exchange_fail(exchange, &err);
    }
}

static enum question_kind question_at(const char *path)
{
    return starts_with(path, api_prefix) ? question_named(path + strlen(api_prefix))
                                         : QUESTION_NONE;
}

static bool read_question(const struct exchange *exchange, struct question *question,
                          struct error *err)
{
    bool picks = question->kind == QUESTION_PICK;
    bool has_x = exchange_has_flag(exchange, "x"), has_y = exchange_has_flag(exchange, "y");
    if (picks && !(has_x && has_y))
        return FAIL(err, ERROR_BAD_REQUEST, "pick needs \"x\" and \"y\", as in ?x=160&y=120");
    if (!picks && (has_x || has_y || exchange_has_flag(exchange, "view")))
        return FAIL(err, ERROR_BAD_REQUEST, "only pick takes \"x\", \"y\" and \"view\"");
    if (question->kind != QUESTION_MESH && exchange_has_flag(exchange, "of"))
        return FAIL(err, ERROR_BAD_REQUEST, "only mesh takes \"of\"");
    return exchange_read_number(exchange, "frame", &question->frame, err) &&
           exchange_read_number(exchange, "of", &question->of, err) &&
           exchange_read_number(exchange, "x", &question->x, err) &&
           exchange_read_number(exchange, "y", &question->y, err) &&
           question_set_view(question, exchange_argument(exchange, "view"), err);
}

static void answer_question(struct exchange *exchange)
{
    if (!body_is_complete(exchange))
        return;
    struct submission submission = {0};
    struct question question = {.kind = question_at(exchange->path)};
    struct error err;
    if (read_question(exchange, &question, &err) &&
        http_body_take_job(exchange->body, &submission, &err)) {
        submission.owner = exchange->owner;
        submission.question = question;
        http_job_submit(exchange, &submission);
    } else {
        exchange_fail(exchange, &err);
    }
}

static const struct route {
    const char *method, *path;
    void (*answer)(struct exchange *exchange);
    enum body_kind body;
    bool is_public;
} routes[] =
    {
        {"POST", "/v1/render", .answer = answer_render, .body = BODY_JOB},
        {"POST", "/render", .answer = answer_render, .body = BODY_DRAKE_FORM},
        {"PUT", files_prefix, .answer = answer_file, .body = BODY_FILE},
        {"GET", "/v1/status", .answer = answer_status},
        {"GET", "/v1/jobs", .answer = answer_jobs},
        {"GET", "/metrics", .answer = answer_metrics},
        {"GET", "/healthz", .answer = answer_health, .is_public = true},
        {"GET", "/examples/index.json", .answer = answer_example_index, .is_public = true},
},
  question_route = {"POST", .answer = answer_question, .body = BODY_JOB},
  embedded_route = {"GET", .answer = answer_embedded_file, .is_public = true};

static const struct route *find_route(const char *path)
{
    for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++)
        if (route->body == BODY_FILE ? starts_with(path, route->path) : !strcmp(path, route->path))
            return route;
    if (question_at(path) != QUESTION_NONE)
        return &question_route;
    return find_embedded_file(path) ? &embedded_route : NULL;
}

/* Guards */

/* The name in a Host header, without its port, brackets or final dot. Free the result. */
static char *host_name(const char *host)
{
    bool bracketed = host[0] == '[';
    size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
    length -= length && host[bracketed + length - 1] == '.';
    return memory_printf("%.*s", (int)length, host + bracketed);
}

static bool is_loopback_name(const char *name)
{
    struct in_addr v4;
    struct in6_addr v6;
    return strcasecmp(name, "localhost") == 0 || ends_with(name, ".localhost") ||
           (inet_pton(AF_INET, name, &v4) == 1 && ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET) ||
           (inet_pton(AF_INET6, name, &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

/* A page can point its own name at 127.0.0.1, and would then count as the same origin. */
static bool check_host(const struct server *server, const char *host, struct error *err)
{
    if (!host || !server->on_loopback)
        return true;
    char *name = host_name(host);
    bool allowed = is_loopback_name(name);
    for (size_t i = 0; !allowed && i < server->options.allowed_hosts.count; i++) {
        char *given = host_name(server->options.allowed_hosts.items[i]);
        allowed = strcasecmp(name, given) == 0;
        free(given);
    }
    if (!allowed)
        error_set(err, ERROR_UNAUTHORIZED,
                  "the Host \"%.200s\" is not a loopback name; to accept it, start deferd with "
                  "--allow-host",
                  name);
    free(name);
    return allowed;
}

static bool check_origin(const char *origin, const char *host, struct error *err)
{
    if (!origin)
        return true;
    /* https is for a proxy in front of us. */
    bool is_web = starts_with(origin, "http://") || starts_with(origin, "https://");
    return (is_web && host && strcasecmp(strchr(origin, '/') + 2, host) == 0) ||
           FAIL(err, ERROR_UNAUTHORIZED,
                "a page from the Origin \"%.200s\" may not use this server", origin);
}

static bool check_token(const struct exchange *exchange, struct error *err)
{
    const char *header = exchange_header(exchange, "Authorization");
    bool is_bearer = header && strncasecmp(header, "Bearer ", 7) == 0;
    const char *token = is_bearer ? header + 7 + strspn(header + 7, " ") : "";
    return server_accepts_token(exchange->server, token) ||
           FAIL(err, ERROR_UNAUTHORIZED, "%s",
                is_bearer ? "the token is wrong"
                          : "this server needs its token: \"Authorization: Bearer TOKEN\"");
}

static bool admit(struct exchange *exchange, struct error *err)
{
    exchange->owner = server_identify_owner(exchange->server, exchange->socket);
    return check_token(exchange, err);
}

static void refuse_method(struct exchange *exchange, const struct route *route)
{
    struct error err;
    error_set(&err, ERROR_BAD_REQUEST, "%.200s takes %s", exchange->path, route->method);
    struct MHD_Response *response =
        response_from_text(reply_finish(reply_create_error(NULL, &err)));
    MHD_add_response_header(response, "Allow", route->body ? route->method : "GET, HEAD");
    exchange_respond(exchange, MHD_HTTP_METHOD_NOT_ALLOWED, "application/json", response);
}

static bool check_encoding(const struct exchange *exchange, struct error *err)
{
    const char *encoding = exchange_header(exchange, "Content-Encoding");
    return exchange->body_kind == BODY_NONE || !encoding || strcasecmp(encoding, "identity") == 0 ||
           FAIL(err, ERROR_BAD_REQUEST, "send the body without a Content-Encoding");
}

static bool expect_body(struct exchange *exchange, struct error *err)
{
    enum body_kind kind = exchange->body_kind;
    char sha256[SHA256_HEX_LENGTH + 1];
    if (kind == BODY_FILE && !sha256_from_text(sha256, exchange->path + strlen(files_prefix)))
        return FAIL(err, ERROR_BAD_REQUEST, "the path must end in the file's SHA-256, in hex");
    if (kind != BODY_NONE)
        exchange->body = http_body_create(exchange, kind == BODY_FILE ? sha256 : NULL, err);
    return kind == BODY_NONE || exchange->body;
}

static void enter_route(struct exchange *exchange, const struct route *route)
{
    exchange->body_kind = route->body;
    struct error err;
    if (!check_encoding(exchange, &err))
        exchange_fail_with_status(exchange, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, &err);
    else if (!expect_body(exchange, &err))
        exchange_fail(exchange, &err);
    else
        exchange->answer = route->answer;
}

void exchange_route(struct exchange *exchange, const char *method)
{
    const struct route *route = find_route(exchange->path);
    struct error err;
    if (!check_host(exchange->server, exchange->host, &err) ||
        !check_origin(exchange_header(exchange, "Origin"), exchange->host, &err)) {
        exchange_respond_json(exchange, MHD_HTTP_FORBIDDEN, reply_create_error(NULL, &err));
    } else if (!route) {
        error_set(&err, ERROR_BAD_REQUEST, "there is no route %.200s; jobs go to POST /v1/render",
                  exchange->path);
        exchange_respond_json(exchange, MHD_HTTP_NOT_FOUND, reply_create_error(NULL, &err));
    } else if (strcmp(strcmp(method, "HEAD") == 0 ? "GET" : method, route->method) != 0) {
        refuse_method(exchange, route);
    } else if (!route->is_public && !admit(exchange, &err)) {
        exchange_fail(exchange, &err);
    } else {
        enter_route(exchange, route);
    }
}
