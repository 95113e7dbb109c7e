/** Adapters for MXNet's operators that update weights. */
@NullMarked
package dev.hadron.internal.mxnet.optimizer;

import org.jspecify.annotations.NullMarked;
