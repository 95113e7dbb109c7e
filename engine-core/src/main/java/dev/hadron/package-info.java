/** Arrays, their lifetime, and automatic differentiation. Start at {@link dev.hadron.NDArray}. */
@NullMarked
package dev.hadron;

import org.jspecify.annotations.NullMarked;
