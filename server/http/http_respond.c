#include "server/http/http_respond.h"

#include "base/memory.h"
#include "server/http/drake_request.h"
#include "server/http/http_head.h"

#include <stdlib.h>
#include <string.h>

static const char content_security_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

void exchange_respond(struct exchange *exchange, unsigned status, const char *content_type,
                      struct MHD_Response *response)
{
    if (!response)
        memory_exhausted();
    MHD_add_response_header(response, "Content-Type", content_type);
    MHD_add_response_header(response, "Content-Security-Policy", content_security_policy);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy", "same-origin");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (status == MHD_HTTP_UNSUPPORTED_MEDIA_TYPE)
        MHD_add_response_header(response, "Accept-Encoding", "identity");
    if (status == MHD_HTTP_SERVICE_UNAVAILABLE)
        MHD_add_response_header(response, "Retry-After", "1");
    exchange->responded = true;
    if (MHD_queue_response(exchange->connection, status, response) != MHD_YES)
        exchange_abort(exchange);
    MHD_destroy_response(response);
}

struct MHD_Response *response_from_text(char *text)
{
    return MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE);
}

void exchange_respond_json(struct exchange *exchange, unsigned status, cJSON *json)
{
    exchange_respond(exchange, status, "application/json", response_from_text(reply_finish(json)));
}

static unsigned status_of(enum error_code code)
{
    static const unsigned statuses[ERROR_CODE_COUNT] = {
        [ERROR_BAD_REQUEST] = 400,  [ERROR_INVALID_JOB] = 400,   [ERROR_MISSING_FILES] = 422,
        [ERROR_BAD_ASSET] = 422,    [ERROR_UNSUPPORTED] = 422,   [ERROR_LIMIT] = 413,
        [ERROR_BUSY] = 503,         [ERROR_TIMEOUT] = 504,       [ERROR_CANCELLED] = 503,
        [ERROR_UNAUTHORIZED] = 401, [ERROR_WORKER_FAILED] = 500,
    };
    return statuses[code];
}

static void respond_error(struct exchange *exchange, unsigned status, cJSON *reply,
                          const struct error *err)
{
    if (exchange->body_kind == BODY_DRAKE_FORM) {
        status = status < 500 ? 400 : 500;
        cJSON_Delete(reply);
        reply = cJSON_CreateObject();
        char *message = drake_explain(err);
        cJSON_AddTrueToObject(reply, "error");
        cJSON_AddStringToObject(reply, "message", message);
        cJSON_AddNumberToObject(reply, "code", status);
        free(message);
    } else if (exchange_has_flag(exchange, "always_ok")) {
        status = MHD_HTTP_OK;
    }
    exchange_respond_json(exchange, status, reply);
}

void exchange_respond_error(struct exchange *exchange, cJSON *reply, const struct error *err)
{
    respond_error(exchange, status_of(err->code), reply, err);
}

void exchange_fail_with_status(struct exchange *exchange, unsigned status, const struct error *err)
{
    respond_error(exchange, status, reply_create_error(NULL, err), err);
}

void exchange_fail(struct exchange *exchange, const struct error *err)
{
    exchange_respond_error(exchange, reply_create_error(NULL, err), err);
}
