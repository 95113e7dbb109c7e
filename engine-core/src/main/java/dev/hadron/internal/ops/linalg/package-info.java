/** Factorizations and solvers of the matrices on the last two axes, with their gradients. */
@NullMarked
package dev.hadron.internal.ops.linalg;

import org.jspecify.annotations.NullMarked;
