/** Adapters for MXNet's operators that make up neural networks: layers and losses. */
@NullMarked
package dev.hadron.internal.mxnet.nn;

import org.jspecify.annotations.NullMarked;
