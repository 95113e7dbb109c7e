/** Operators written with arrays: how they are called, defined and differentiated. */
@NullMarked
package dev.hadron.internal.ops;

import org.jspecify.annotations.NullMarked;
