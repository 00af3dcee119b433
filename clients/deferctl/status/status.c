#include "clients/deferctl/status/status.h"

#include "clients/deferctl/session/terminal.h"

enum exit_status command_status(const struct options *options, struct connection *server,
                                struct error *err)
{
    (void)options;
    struct reply status = {0};
    bool ok = connection_status(server, &status, err);
    if (ok) {
        cJSON_DeleteItemFromObject(status.header, "id");
        /* Hundreds of lines for programs, which the manual has as tables. */
        cJSON_DeleteItemFromObject(status.header, "channels");
        cJSON_DeleteItemFromObject(status.header, "formats");
        say_json(status.header);
    }
    reply_release(&status);
    return ok ? STATUS_OK : STATUS_ERROR;
}
