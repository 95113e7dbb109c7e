/** Adapters for MXNet's operators that work on images and boxes. */
@NullMarked
package dev.hadron.internal.mxnet.vision;

import org.jspecify.annotations.NullMarked;
