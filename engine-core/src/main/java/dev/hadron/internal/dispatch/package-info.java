/** Sends each call on its way: to the executor, onto the tape as well, or into a graph. */
@NullMarked
package dev.hadron.internal.dispatch;

import org.jspecify.annotations.NullMarked;
