/* Finds the Java object at an address of a running JVM. */
#pragma once

#include "source/jvm/hotspot.h"
#include "symbols/process/runtime.h"

/*
 * Describes the object that holds `address` now, with its fields on that line, in the arena's
 * memory. If none is found for certain, it is the word at the address, and its `type` is empty.
 */
struct runtime_object jvm_read_object(struct hotspot *vm, struct runtime_range heap,
                                      uint64_t address, struct arena *arena);

/*
 * The same outside the heap, for the word that holds the owner of a monitor. The result has no
 * fields, and the type of the object that the monitor locks.
 */
struct runtime_object jvm_read_monitor(struct hotspot *vm, struct runtime_range heap,
                                       uint64_t address, struct arena *arena);
