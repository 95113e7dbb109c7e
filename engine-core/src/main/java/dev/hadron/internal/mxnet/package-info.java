/** The operators that can be called by name: MXNet's, and those that users register. */
@NullMarked
package dev.hadron.internal.mxnet;

import org.jspecify.annotations.NullMarked;
