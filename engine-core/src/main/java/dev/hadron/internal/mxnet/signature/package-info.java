/** What a graph must know of MXNet's operators without calling them. */
@NullMarked
package dev.hadron.internal.mxnet.signature;

import org.jspecify.annotations.NullMarked;
