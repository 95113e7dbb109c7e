/** The loops that the JIT cannot vectorize by itself, with and without the Vector API. */
@NullMarked
package dev.hadron.internal.jvm.simd;

import org.jspecify.annotations.NullMarked;
