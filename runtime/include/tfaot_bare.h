/* The C API of a model on bare metal. It compiles as C89 and as C++.
 *
 * The model uses no heap, thread or system call. Its weights are read-only, and all that changes
 * lies in an arena that the caller provides. Calls on separate arenas are independent. */

#ifndef TFAOT_H
#define TFAOT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The functions return null, or else a constant sentence that says what went wrong. */

/* Prepares an arena, which must not move afterwards. Calling it again resets the model's state. */
const char *tfaot_init(void *arena, size_t bytes);

/* Seeds the random ops that have no seed of their own. A signature with such an op fails until this
 * has been called, after each call of the function above. Equal seeds give equal numbers, so for
 * fresh ones take it from the hardware's random number generator. */
const char *tfaot_seed(void *arena, unsigned long seed);

/* Calls a signature, with an address for each of its inputs and outputs. Elements are dense, in
 * row-major order, and aligned to their type. Outputs must not overlap inputs, and one
 * that is null is left out. A call that fails leaves the state as it was. */
const char *tfaot_invoke(void *arena, size_t signature, const void *const *inputs,
                         void *const *outputs);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
