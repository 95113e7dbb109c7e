/** The layer operators. Back ends may run them whole; their definitions are the reference. */
@NullMarked
package dev.hadron.internal.ops.nn;

import org.jspecify.annotations.NullMarked;
