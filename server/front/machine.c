#include "server/front/machine.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number at `place` in a file of numbers, or 0. */
__attribute__((format(printf, 2, 3))) static double read_number(int place, const char *format, ...)
{
    char path[PATH_MAX], text[128] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *next = fgets(text, sizeof text, file);
    fclose(file);
    double number = 0;
    for (int i = 0; next && i <= place; i++)
        number = strtod(next, &next);
    return number;
}

static double within_quota(double cores, double quota, double period)
{
    return quota > 0 && period > 0 ? fmin(cores, ceil(quota / period)) : cores;
}

/* This process's group in the version 2 hierarchy, such as "/system.slice/deferd.service". */
static void find_cgroup(char group[PATH_MAX])
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file))
        if (strncmp(line, "0::", 3) == 0)
            snprintf(group, PATH_MAX, "%.*s", (int)strcspn(line + 3, "\n"), line + 3);
    fclose(file);
}

static double allowed_cores(void)
{
    cpu_set_t allowed[8]; /* the most that Linux has */
    return sched_getaffinity(0, sizeof allowed, allowed) ? 1 : CPU_COUNT_S(sizeof allowed, allowed);
}

unsigned machine_cpu_share(void)
{
    double cores =
        within_quota(allowed_cores(), read_number(0, "/sys/fs/cgroup/cpu/cpu.cfs_quota_us"),
                     read_number(0, "/sys/fs/cgroup/cpu/cpu.cfs_period_us"));
    char group[PATH_MAX] = "/";
    find_cgroup(group);
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        cores = within_quota(cores, read_number(0, "/sys/fs/cgroup%s/cpu.max", group),
                             read_number(1, "/sys/fs/cgroup%s/cpu.max", group));
    }
    return (unsigned)cores;
}

uint64_t machine_claim_descriptors(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

uint64_t machine_resident_bytes(pid_t process)
{
    return (uint64_t)read_number(1, "/proc/%d/statm", process) * (uint64_t)getpagesize();
}
