#include "protocol/limits.h"

#define X(name, value, meaning) .name = (value),
const struct limits default_limits = {LIMITS(X)};
