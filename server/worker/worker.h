/* A worker process. It has three threads of its own, so that none of these waits for another:
 * one receives and parses jobs, the main one draws, and one waits for encoded images and sends
 * them. It exits when the front closes the channel, and is killed if the front dies. */
#pragma once

int worker_main(void);
