/** The operators that have kernels, and the views. Every other operator is defined with these. */
@NullMarked
package dev.hadron.internal.ir.primitive;

import org.jspecify.annotations.NullMarked;
