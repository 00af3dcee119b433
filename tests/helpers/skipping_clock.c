/* Preloaded into the daemon, this adds to its clocks the number in the file SKIPPED_SECONDS. */
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const volatile int32_t *skipped_seconds;

__attribute__((constructor)) static void map_file(void)
{
    const char *path = getenv("SKIPPED_SECONDS");
    if (!path)
        abort();
    int file = open(path, O_RDONLY);
    skipped_seconds = mmap(NULL, sizeof *skipped_seconds, PROT_READ, MAP_SHARED, file, 0);
    close(file);
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (skipped_seconds && (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE))
        now->tv_sec += *skipped_seconds;
    return result;
}

/* The kernel's own time since a socket last sent: as if that was before every skip. */
int getsockopt(int socket, int level, int name, void *value, socklen_t *size)
{
    int result = (int)syscall(SYS_getsockopt, socket, level, name, value, size);
    if (result == 0 && level == IPPROTO_TCP && name == TCP_INFO)
        ((struct tcp_info *)value)->tcpi_last_data_sent += *skipped_seconds * 1000;
    return result;
}
