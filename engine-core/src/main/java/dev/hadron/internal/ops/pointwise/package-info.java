/** Arithmetic on elements: the formulas, type promotion, and writes in place. */
@NullMarked
package dev.hadron.internal.ops.pointwise;

import org.jspecify.annotations.NullMarked;
