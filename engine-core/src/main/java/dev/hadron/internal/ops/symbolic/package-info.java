/** Graphs without types, and the arrays that stand for their values while one is composed. */
@NullMarked
package dev.hadron.internal.ops.symbolic;

import org.jspecify.annotations.NullMarked;
