/* A deferd for this process alone. It ends when its stdin does, so it cannot outlive us. */
#pragma once

#include "base/error.h"

#include <stdio.h>
#include <sys/types.h>

enum { SECRET_DIGITS = 32 };

/* A zeroed one is not running. */
struct private_daemon {
    pid_t pid;
    int lifeline, log; /* its stdin and its stderr */
    FILE *output;
    char token[SECRET_DIGITS + 1];
    int port; /* once it is ready */
};

/* Unguessable hex digits. */
void secret_make(char secret[SECRET_DIGITS + 1]);

/* Returns without waiting, so that the caller can work while it starts. */
bool private_daemon_start(struct private_daemon *daemon, struct error *err);

/* Waits until it can render. If it ends instead, the error has its last words. */
bool private_daemon_wait(struct private_daemon *daemon, struct error *err);

void private_daemon_stop(struct private_daemon *daemon);
