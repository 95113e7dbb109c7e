/** Pooled device storage under a budget, and the ownership of array handles. */
@NullMarked
package dev.hadron.internal.memory;

import org.jspecify.annotations.NullMarked;
