/** Passes from graph to graph: expansion, simplification, fusion and differentiation. */
@NullMarked
package dev.hadron.internal.compile;

import org.jspecify.annotations.NullMarked;
