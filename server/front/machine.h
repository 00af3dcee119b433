/* What Linux allows this process and says about its children. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* The cores that the affinity mask and the cgroup's quota leave us; at least 1. */
unsigned machine_cpu_share(void);

/* Raises the limit on open descriptors as far as it goes, and returns it. */
uint64_t machine_claim_descriptors(void);

/* 0 if the process is gone. */
uint64_t machine_resident_bytes(pid_t process);
