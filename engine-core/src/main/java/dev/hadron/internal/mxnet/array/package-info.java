/** Adapters for MXNet's operators that make, rearrange and index arrays. */
@NullMarked
package dev.hadron.internal.mxnet.array;

import org.jspecify.annotations.NullMarked;
