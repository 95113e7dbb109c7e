/** Loops and branches: run at once, or traced and then steered from the caller's thread. */
@NullMarked
package dev.hadron.internal.flow;

import org.jspecify.annotations.NullMarked;
