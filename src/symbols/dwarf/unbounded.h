/* The size of an object whose end is not known. */
#pragma once

#include <stdint.h>

/* What an object that ends in a flexible array is taken to hold. */
#define UNBOUNDED_SIZE (UINT64_C(1) << 40)
