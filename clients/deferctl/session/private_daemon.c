#include "clients/deferctl/session/private_daemon.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/paths.h"
#include "clients/deferctl/session/disk.h"
#include "clients/deferctl/session/terminal.h"

#include <fcntl.h>
#include <nettle/base16.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void secret_make(char secret[SECRET_DIGITS + 1])
{
    uint8_t random[SECRET_DIGITS / 2];
    if (getentropy(random, sizeof random) != 0)
        abort();
    base16_encode_update(secret, sizeof random, random);
    secret[SECRET_DIGITS] = '\0';
}

/* DEFERD_PROGRAM, else the deferd beside this program, else the one on the PATH. */
static char *find_program(void)
{
    const char *chosen = getenv("DEFERD_PROGRAM");
    if (chosen && chosen[0])
        return memory_printf("%s", chosen);
    char *self = realpath("/proc/self/exe", NULL), *folder = path_folder(self ? self : "");
    char *beside = memory_printf("%s/deferd", folder);
    free(folder);
    free(self);
    if (access(beside, X_OK) == 0)
        return beside;
    free(beside);
    return memory_printf("deferd");
}

static int spawn(struct private_daemon *daemon, char *program, int input, int output)
{
    /* The user's settings for a public daemon must not open this one to others. */
    unsetenv("DEFERD_BIND");
    unsetenv("DEFERD_TOKEN_FILE");
    unsetenv("DEFERD_NO_AUTH");
    secret_make(daemon->token);
    setenv("DEFERD_TOKEN", daemon->token, 1);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, daemon->log, STDERR_FILENO);
    char *arguments[] = {program, "--port", "0", "--http-port", "0", "--private", NULL};
    int error = posix_spawnp(&daemon->pid, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    unsetenv("DEFERD_TOKEN");
    return error;
}

static void close_streams(struct private_daemon *daemon)
{
    close(daemon->lifeline);
    close(daemon->log);
    fclose(daemon->output);
}

bool private_daemon_start(struct private_daemon *daemon, struct error *err)
{
    int input[2], output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0 ||
        (daemon->log = memfd_create("deferd log", MFD_CLOEXEC)) < 0 ||
        !(daemon->output = fdopen(output[0], "r")))
        return FAIL_ERRNO(err, "cannot start a private daemon");
    daemon->lifeline = input[1];
    char *program = find_program();
    int error = spawn(daemon, program, input[0], output[1]);
    close(input[0]);
    close(output[1]);
    if (error) {
        error_set(err, ERROR_LOCAL, "cannot start %s: %s; name a running one with --server",
                  program, strerror(error));
        close_streams(daemon);
        *daemon = (struct private_daemon){0};
    }
    free(program);
    return !error;
}

static bool fail_with_last_words(const struct private_daemon *daemon, struct error *err)
{
    char tail[600];
    disk_read_last_words(daemon->log, tail, sizeof tail);
    return FAIL(err, ERROR_LOCAL, "the private daemon did not start: %s",
                tail[0] ? tail : "it ended without a message");
}

bool private_daemon_wait(struct private_daemon *daemon, struct error *err)
{
    char line[1024];
    while (!daemon->port && fgets(line, sizeof line, daemon->output)) {
        cJSON *ready = cJSON_Parse(line);
        const cJSON *port = cJSON_GetObjectItem(ready, "port");
        daemon->port = cJSON_IsNumber(port) ? port->valueint : 0;
        cJSON_Delete(ready);
    }
    return daemon->port || fail_with_last_words(daemon, err);
}

void private_daemon_stop(struct private_daemon *daemon)
{
    if (!daemon->pid)
        return;
    close_streams(daemon);
    waitpid(daemon->pid, NULL, 0);
    *daemon = (struct private_daemon){0};
}
