/**
 * Short runs of elements in Java arrays: how kernels read, compute on and write any dtype and
 * strides.
 */
@NullMarked
package dev.hadron.internal.jvm.tile;

import org.jspecify.annotations.NullMarked;
