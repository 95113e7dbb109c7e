/** Distributions: their samples, from counter-based bits, and their densities. */
@NullMarked
package dev.hadron.internal.ops.random;

import org.jspecify.annotations.NullMarked;
