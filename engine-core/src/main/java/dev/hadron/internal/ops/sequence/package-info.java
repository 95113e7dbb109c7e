/** Operators that run along time: recurrent networks, sequence lengths and the CTC loss. */
@NullMarked
package dev.hadron.internal.ops.sequence;

import org.jspecify.annotations.NullMarked;
