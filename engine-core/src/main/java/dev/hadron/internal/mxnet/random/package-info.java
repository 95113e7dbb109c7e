/** Adapters for MXNet's operators that draw from distributions, or give their densities. */
@NullMarked
package dev.hadron.internal.mxnet.random;

import org.jspecify.annotations.NullMarked;
