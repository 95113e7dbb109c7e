/** Adapters for MXNet's operators that do arithmetic, reductions and linear algebra. */
@NullMarked
package dev.hadron.internal.mxnet.math;

import org.jspecify.annotations.NullMarked;
