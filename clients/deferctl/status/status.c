#include "clients/deferctl/status/status.h"

#include "clients/deferctl/session/terminal.h"

#include <stdlib.h>
#include <string.h>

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
        char *text = cJSON_Print(status.header), *rest = NULL;
        /* cJSON escapes the tabs inside strings, so these are all layout. */
        for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
            size_t depth = strspn(line, "\t");
            for (char *tab = line; (tab = strchr(tab, '\t'));)
                *tab = ' ';
            char *harmless =
                text_harmless(line); /* one write in all, which `| head` cannot break */
            printf("%*s%s\n", (int)depth, "", harmless);
            free(harmless);
        }
        free(text);
    }
    reply_release(&status);
    return ok ? STATUS_OK : STATUS_ERROR;
}
