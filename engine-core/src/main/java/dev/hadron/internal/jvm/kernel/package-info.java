/** The portable kernels: one for each primitive, for every dtype and any strides. */
@NullMarked
package dev.hadron.internal.jvm.kernel;

import org.jspecify.annotations.NullMarked;
