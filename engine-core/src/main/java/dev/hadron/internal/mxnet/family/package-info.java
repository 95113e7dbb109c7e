/** MXNet's operators, as thin adapters. Its names, defaults and quirks go no further than this. */
@NullMarked
package dev.hadron.internal.mxnet.family;

import org.jspecify.annotations.NullMarked;
